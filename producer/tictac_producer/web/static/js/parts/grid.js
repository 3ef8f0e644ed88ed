// A square of cells that is one stop for the Tab key, and is walked with the arrow keys.

import { html, isModified, range, useState } from "../view.js";

const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/** `cell(sector)` gives a cell's attributes and children. Without `onPick` the grid is only to be looked at. */
export function Grid({ label, size, cell, onPick }) {
  const [focused, setFocused] = useState(1);
  const within = (place) => Math.min(Math.max(place, 0), size - 1);

  function onKeyDown(event, row, col) {
    if (isModified(event)) return;
    const step = STEPS[event.key];
    const rows = event.currentTarget.closest(".grid").children;
    if (step) rows[within(row + step[0])].children[within(col + step[1])].focus();
    else if (event.key === "Enter" || event.key === " ") onPick(row * size + col + 1);
    else return;
    event.preventDefault();
  }

  function drawCell(row, col) {
    const sector = row * size + col + 1;
    const picking = onPick && {
      tabindex: sector === Math.min(focused, size * size) ? 0 : -1,
      onClick: () => onPick(sector),
      onFocusIn: () => setFocused(sector),
      onKeyDown: (event) => onKeyDown(event, row, col),
    };
    const { children, ...attributes } = cell(sector);
    return html`<div role=${onPick ? "gridcell" : "cell"} ...${picking} ...${attributes}>${children}</div>`;
  }

  const places = range(0, size - 1);
  return html`
    <div class="grid" role=${onPick ? "grid" : "table"} aria-label=${label} style=${{ "--size": size }}>
      ${places.map((row) => html`<div role="row">${places.map((col) => drawCell(row, col))}</div>`)}
    </div>
  `;
}
