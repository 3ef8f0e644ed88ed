// How the verdicts of some games divide.

import { VERDICTS } from "../declared.js";
import { Side } from "../parts/controls.js";
import { html } from "../view.js";
import { fieldName, percent, plural } from "../words.js";

export const countOf = (row, verdict) => row[verdict.toLowerCase()];

/** Rows of counts, with those added up that have the same `keyOf(row)`. */
export function summed(rows, keyOf) {
  const counts = ["games", ...VERDICTS.map((verdict) => verdict.toLowerCase())];
  return [...Map.groupBy(rows, keyOf).values()].map((group) => {
    const sums = counts.map((name) => [name, group.reduce((sum, row) => sum + row[name], 0)]);
    return { ...group[0], ...Object.fromEntries(sums) };
  });
}

/** One bar for each field. `onPick` gets the row and the filter of the part that was clicked. */
export function SharesChart({ rows, onPick }) {
  const bar = (row) => html`
    <div>
      <div class="row spread">
        <strong>${fieldName(row)}</strong><span class="muted">${plural(row.games, "game")}</span>
      </div>
      <${ResultBar} row=${row} where=" on ${fieldName(row)}"
        onPick=${(verdict) => onPick(row, { verdict })} />
    </div>
  `;
  return html`
    <div class="shares">${rows.map(bar)}</div>
    <${Legend} rows=${rows} />
  `;
}

export function Legend({ rows }) {
  const seen = VERDICTS.filter((verdict) => rows.some((row) => countOf(row, verdict)));
  return html`<div class="legend">${seen.map((verdict) => html`<${Side} word=${verdict} />`)}</div>`;
}

/** With `onPick(verdict)`, its parts are buttons. */
export function ResultBar({ row, where = "", onPick }) {
  function part(verdict) {
    const share = countOf(row, verdict) / row.games;
    const title = `${verdict}${where}: ${plural(countOf(row, verdict), "game")}, ${percent(share)}`;
    return html`
      <${onPick ? "button" : "span"} key=${verdict} role=${onPick ? null : "img"} title=${title}
        aria-label=${title}
        data-tone=${verdict.toLowerCase()} style=${{ "--share": share }}
        onClick=${onPick && (() => onPick(verdict))}>
        <span>${percent(share)}</span>
      <//>
    `;
  }
  return html`<div class="bar">${VERDICTS.filter((verdict) => countOf(row, verdict)).map(part)}</div>`;
}
