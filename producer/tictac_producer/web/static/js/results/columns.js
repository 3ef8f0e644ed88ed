// The columns of each kind of record.

import { recordLink } from "../address.js";
import { Verdict } from "../games/story.js";
import { Side, Tags } from "../parts/controls.js";
import { column, columnsOf } from "../parts/table.js";
import { optionName } from "../uploads/options.js";
import { html } from "../view.js";
import { capital, fieldName, hasCoordinates, number, percent, place, shortPlace, spaced } from "../words.js";

const [game, board, mistake, reject] = ["verdicts", "moves", "mistakes", "rejects"].map(columnsOf);

const opener = (title, name) =>
  column(
    title,
    (record) =>
      html`<a href=${recordLink(record)} aria-label="${title} ${record[name]}">${number(record[name])}</a>`,
  );
const onItsField = (sector, { size }) => shortPlace(sector, size);

/** In a narrow column it breaks only after a comma, or before a bracket. */
const inPhrases = (text) => text.replace(/(?<!,) (?!\()/g, "\u00a0");

/** Records without the tags that only repeat a player's name. */
export function withoutNamingTags(records) {
  const repeats = (tag, name) => records.every((record) => (record.tags?.[tag] ?? null) === record[name]);
  return records.map((record) => {
    const tags = Object.entries(record.tags ?? {}).filter(
      ([tag]) => !repeats(tag, "altair_name") && !repeats(tag, "ezio_name"),
    );
    return { ...record, tags: tags.length ? Object.fromEntries(tags) : null };
  });
}

const FILE = game("file", { kind: "name file", field: null });
const FIELD = column("Field", (record) => inPhrases(fieldName(record)), "lead");
const TAGS = game("tags", {
  show: (tags) => html`<${Tags} tags=${tags} />`,
  kind: "name tags lead",
});
const LENGTH = game("length", { title: "Moves" });

const costOf = ({ outcome_before: before, outcome_after: after }) =>
  `${capital(before ?? "unproven")} → ${after ?? "unproven"}`;

export const JOB_COLUMN = game("job", { show: String });

export const COLUMNS = {
  verdicts: [
    opener("Game", "game"),
    game("altair_name", { title: "Altair", kind: "name player" }),
    game("ezio_name", { title: "Ezio", kind: "name player" }),
    game("verdict", { show: (_, record) => html`<${Verdict} ...${record} />` }),
    FIELD,
    game("decided_at", { title: "Won at" }),
    game("lost_at"),
    LENGTH,
    game("opening", { show: onItsField }),
    game("book"),
    FILE,
    TAGS,
  ],
  moves: [
    opener("Board", "board"),
    board("player", { title: "To move" }),
    column("Answer", (record) => inPhrases(answerOf(record)), "lead"),
    board("outcome", { title: "Proven" }),
    board("distance"),
    board("played", { show: onItsField }),
    board("grade"),
    board("difficulty", { show: percent }),
    FIELD,
    column("Rules", (record) => `${capital(record.rules)}, ${record.strategy}`),
    FILE,
    TAGS,
  ],
  mistakes: [
    opener("Game", "game"),
    mistake("player", { kind: "name player lead" }),
    mistake("side", { show: (side) => html`<${Side} word=${side} />`, kind: "lead" }),
    mistake("kind"),
    column("Cost", costOf, "lead"),
    mistake("move"),
    mistake("played", { show: onItsField }),
    mistake("better", { show: onItsField }),
    FILE,
  ],
  rejects: [
    reject("line", { needs: null, kind: null }),
    reject("reason", { show: capital, kind: "prose lead", field: null }),
    reject("option", { title: "Option to set", show: optionName }),
    reject("code", { show: (code) => html`<code>${code}</code>` }),
    FILE,
  ],
};

export const SHORT_GAME_COLUMNS = [...COLUMNS.verdicts.slice(0, 4), LENGTH, FILE];

export function answerOf({ status, sector, size, row, col, winner }) {
  if (status === "move")
    return hasCoordinates(size) ? place(sector, size) : `Sector ${sector} (row ${row}, col ${col})`;
  return winner ? `Game Over: ${winner} has won` : spaced(status);
}
