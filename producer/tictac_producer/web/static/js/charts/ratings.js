// Ratings with their 95% intervals, as columns of a table.

import { column } from "../parts/table.js";
import { html } from "../view.js";
import { fixed } from "../words.js";

/** The rating, its interval, and an error bar on a scale that fits all the rows and 0. */
export function ratingColumns(title, rows) {
  const low = Math.min(0, ...rows.map((row) => row.elo_low));
  const high = Math.max(1, ...rows.map((row) => row.elo_high));
  const at = (elo) => `${(100 * (elo - low)) / (high - low)}%`;
  const bar = (row) => html`
    <span class="muted">${fixed(row.elo_low)} to ${fixed(row.elo_high)}</span>
    <svg class="error-bar" aria-hidden="true">
      <line class="zero" x1=${at(0)} x2=${at(0)} y1="0" y2="100%" />
      <line x1=${at(row.elo_low)} x2=${at(row.elo_high)} y1="50%" y2="50%" />
      <circle cx=${at(row.elo)} cy="50%" r="4" />
    </svg>
  `;
  return [
    column(title, (row) => html`<strong>${fixed(row.elo)}</strong>`, "number"),
    column("95% interval", (row) => html`<div class="interval">${bar(row)}</div>`, "wide lead"),
  ];
}
