// The columns of each kind of record.

import { recordLink } from "../address.js";
import { Side, Tags } from "../parts/controls.js";
import { column, sortable } from "../parts/table.js";
import { optionName } from "../uploads/options.js";
import { html } from "../view.js";
import { capital, fieldName, hasCoordinates, number, place, shortPlace, spaced } from "../words.js";

const opener = (title, name) =>
  column(
    title,
    (record) =>
      html`<a href=${recordLink(record)} aria-label="${title} ${record[name]}">${number(record[name])}</a>`,
  );
const figure = (title, name, needs) =>
  sortable(
    name,
    column(title, (record) => record[name], "number", needs),
  );
const named = (title, name) =>
  sortable(
    name,
    column(title, (record) => record[name], "name player", name),
  );

/** A page's records for their rows: with their files' numbers, and without the tags that only repeat a name. */
export function tableRows({ records, file_numbers: files }) {
  const repeats = (tag, name) => records.every((record) => (record.tags?.[tag] ?? null) === record[name]);
  return records.map((record, at) => {
    const tags = Object.entries(record.tags ?? {}).filter(
      ([tag]) => !repeats(tag, "altair_name") && !repeats(tag, "ezio_name"),
    );
    return { ...record, file_number: files[at], tags: tags.length ? Object.fromEntries(tags) : null };
  });
}

const FILE = column("File", (record) => record.file, "name file");
const FIELD = column("Field", fieldName, "lead");
const TAGS = column("Tags", ({ tags }) => tags && html`<${Tags} tags=${tags} />`, "name tags lead", "tags");

function verdictOf({ verdict, claimed }) {
  const claim = claimed && claimed !== verdict && html` <small class="muted">claims ${claimed}</small>`;
  return html`<${Side} word=${verdict} />${claim}`;
}

export const JOB_COLUMN = figure("Job", "job");

export const COLUMNS = {
  verdicts: [
    opener("Game", "game"),
    named("Altair", "altair_name"),
    named("Ezio", "ezio_name"),
    sortable("verdict", column("Verdict", verdictOf)),
    FIELD,
    figure("Won at", "decided_at"),
    figure("Lost at", "lost_at", "lost_at"),
    figure("Moves", "length"),
    column(
      "Opening",
      ({ opening, size }) =>
        opening && hasCoordinates(size) ? `${shortPlace(opening, size)} (${opening})` : opening,
      "number",
    ),
    FILE,
    TAGS,
  ],
  moves: [
    opener("Board", "board"),
    column("To move", (record) => record.player),
    column("Answer", answerOf, "lead"),
    column("Proven", (record) => record.outcome && capital(record.outcome)),
    FIELD,
    column("Rules", (record) => `${capital(record.rules)}, ${record.strategy}`),
    FILE,
    TAGS,
  ],
  mistakes: [
    opener("Game", "game"),
    column("Side", (record) => html`<${Side} word=${record.side} />`, "lead"),
    column("Cost", (record) => `${capital(record.outcome_before)} → ${record.outcome_after}`, "lead"),
    figure("Move", "move"),
    figure("Played sector", "played"),
    figure("Better sector", "better"),
    FILE,
  ],
  rejects: [
    column("Line", (record) => record.line && number(record.line)),
    column("Reason", (record) => capital(record.reason), "prose lead"),
    column("Option to set", ({ option }) => option && optionName(option), null, "option"),
    column("Code", (record) => html`<code>${record.code}</code>`),
    FILE,
  ],
};

export const SHORT_GAME_COLUMNS = [...COLUMNS.verdicts.slice(0, 4), figure("Moves", "length"), FILE];

export function answerOf({ status, sector, size, row, col, winner }) {
  if (status === "move")
    return hasCoordinates(size) ? place(sector, size) : `Sector ${sector} (row ${row}, col ${col})`;
  return winner ? `Game Over: ${winner} has won` : spaced(status);
}
