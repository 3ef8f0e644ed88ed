// Figures with their 95% intervals, as columns of a table.

import { column } from "../parts/table.js";
import { html } from "../view.js";

/**
 * A `figure`, which is a column of `columnsOf`, and its interval with an error bar. The scale fits all the rows,
 * 0 and 1. The interval's ends are the fields named as the figure is, with `_low` and `_high`.
 */
export function withInterval(figure, show, rows) {
  const name = figure.field;
  const ends = (row) => [row[`${name}_low`], row[`${name}_high`]];
  const [least, most] = [Math.min(0, ...rows.flatMap(ends)), Math.max(1, ...rows.flatMap(ends))];
  const at = (value) => `${(100 * (value - least)) / (most - least)}%`;
  const bar = (row, [low, high]) => html`
    <div class="interval">
      <span class="muted">${show(low)} to ${show(high)}</span>
      <svg class="error-bar" aria-hidden="true">
        <line class="zero" x1=${at(0)} x2=${at(0)} y1="0" y2="100%" />
        <line x1=${at(low)} x2=${at(high)} y1="50%" y2="50%" />
        <circle cx=${at(row[name])} cy="50%" r="4" />
      </svg>
    </div>
  `;
  const unlessNull = (draw) => (row) => (row[name] === null ? null : draw(row));
  return [
    { ...figure, cell: unlessNull((row) => html`<strong>${show(row[name])}</strong>`) },
    column(
      "95% interval",
      unlessNull((row) => bar(row, ends(row))),
      "wide lead",
    ),
  ];
}
