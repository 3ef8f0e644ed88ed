// How many moves the games have.

import { VERDICTS } from "../declared.js";
import { html, range } from "../view.js";
import { number, plural } from "../words.js";
import { countOf, summed } from "./shares.js";

const MOST_COLUMNS = 24;
const MOST_LABELS = 7;

/** `rows` are counts by `length`. `onPick` gets the lengths of the column that was clicked, as a filter. */
export function LengthsChart({ rows, onPick }) {
  if (!rows.length) return null;
  const lengths = rows.map((row) => row.length);
  const [shortest, longest] = [Math.min(...lengths), Math.max(...lengths)];
  const width = Math.ceil((longest - shortest + 1) / MOST_COLUMNS);
  const placeOf = ({ length }) => Math.floor((length - shortest) / width);
  const counts = new Map(summed(rows, placeOf).map((row) => [placeOf(row), row]));
  const tallest = Math.max(...[...counts.values()].map((row) => row.games));
  const places = range(0, placeOf({ length: longest }));

  function column(place) {
    const [row, first] = [counts.get(place), shortest + place * width];
    const label = place % Math.ceil(places.length / MOST_LABELS) ? null : first;
    if (!row) return html`<div data-label=${label} />`;
    const span = [...new Set([first, Math.min(first + width - 1, longest)])];
    const seen = VERDICTS.filter((verdict) => countOf(row, verdict));
    const listed = seen.map((verdict) => `${verdict} ${number(countOf(row, verdict))}`).join(", ");
    const title = `${span.join(" to ")} moves: ${listed}`;
    const part = (verdict) =>
      html`<i data-tone=${verdict.toLowerCase()} style=${{ "--share": countOf(row, verdict) / tallest }} />`;
    return html`
      <button title=${title} aria-label=${title} data-label=${label} onClick=${() => onPick(span.join(".."))}>
        ${seen.map(part)}
      </button>
    `;
  }
  return html`
    <div class="lengths">
      <span>${plural(tallest, "game")}</span><div class="columns">${places.map(column)}</div>
    </div>
    <div class="legend">Moves in the record</div>
  `;
}
