// The columns and filters of each kind of result.

import { gameLink } from "../address.js";
import { h } from "../dom.js";
import { VERDICTS, capital, fieldAndRun, number, spaced } from "../words.js";
import { side } from "./controls.js";

const OUTCOMES = ["win", "draw", "loss"];

const column = (title, cell, kind) => ({ title, cell, kind });
const opener = (title, name) =>
  column(title, (record) =>
    h("a", { href: gameLink(record), "aria-label": `${title} ${record[name]}` }, number(record[name])),
  );
const tags = (record) =>
  record.tags && Object.entries(record.tags).map((pair) => h("span.tag", pair.join(": ")));

const FILE_COLUMN = column("File", (record) => record.file, "name");
const TAGS_COLUMN = { ...column("Tags", tags, "tags"), needs: "tags" };

const choice = (name, title, choices) => ({ name, title, choices });
const whole = (name, title, min, max) => ({
  name,
  title,
  input: { type: "number", min, max, placeholder: "Any" },
});
const text = (name, title, placeholder) => ({ name, title, input: { type: "search", placeholder } });

const FILE = text("file", "File or folder", "Any");
const SIZE = whole("size", "Size", 3, 20);
const TAG = text("tag", "Tag", "name=value");

export const KINDS = {
  verdicts: {
    title: "Verdicts",
    noun: "game",
    none: "This job holds no judged games.",
    filters: [
      choice("verdict", "Verdict", VERDICTS),
      SIZE,
      whole("opening", "Opening", 1, 400),
      whole("decided_by", "Won by move", 1, 400),
      FILE,
      TAG,
    ],
    columns: [
      opener("Game", "game"),
      column("Verdict", (record) => side(record.verdict)),
      column("Field", fieldAndRun),
      column("Won at move", (record) => record.decided_at, "number"),
      column("Moves", (record) => record.length, "number minor"),
      column("Opening", (record) => record.opening, "number"),
      FILE_COLUMN,
      TAGS_COLUMN,
    ],
  },
  moves: {
    title: "Best tiles",
    noun: "board",
    none: "This job holds no boards. Upload board states to have their best tiles found.",
    filters: [
      choice("player", "To move", ["X", "O"]),
      choice("status", "Status", ["move", "draw", ["game_over", "Game Over"]]),
      choice("outcome", "Proven outcome", OUTCOMES),
      SIZE,
      FILE,
      TAG,
    ],
    columns: [
      opener("Board", "board"),
      column("To move", (record) => record.player),
      column("Answer", answerOf),
      column("Proven", (record) => record.outcome && capital(record.outcome)),
      column("Field", fieldAndRun),
      column("Rules", (record) => `${capital(record.rules)}, ${record.strategy}`, "minor"),
      FILE_COLUMN,
      TAGS_COLUMN,
    ],
  },
  mistakes: {
    title: "Mistakes",
    noun: "mistake",
    none: "No mistake is stored. To look for them, tick “Review each game for mistakes” when you upload.",
    filters: [
      choice("side", "Side", ["Altair", "Ezio"]),
      choice("outcome_before", "Outcome before", ["win", "draw"]),
      choice("outcome_after", "Outcome after", ["draw", "loss"]),
      whole("game", "Game", 1),
      FILE,
    ],
    columns: [
      opener("Game", "game"),
      column("Side", (record) => side(record.side)),
      column("Cost", (record) => `${capital(record.outcome_before)} → ${record.outcome_after}`),
      column("Move", (record) => record.move, "number"),
      column("Played", (record) => record.played, "number"),
      column("Better", (record) => record.better, "number"),
      FILE_COLUMN,
    ],
  },
  rejects: {
    title: "Rejects",
    noun: "reject",
    none: "No record was refused.",
    filters: [text("code", "Code", "Any"), FILE],
    columns: [
      column("Line", (record) => record.line && number(record.line)),
      column("Reason", (record) => capital(record.reason), "prose"),
      column("Code", (record) => h("code", record.code), "minor"),
      FILE_COLUMN,
    ],
  },
};

export function answerOf({ status, sector, row, col, winner }) {
  if (status === "move") return `Sector ${sector} (row ${row}, col ${col})`;
  return winner ? `Game Over: ${winner} has won` : spaced(status);
}
