// A square of cells that is one stop for the Tab key, and is walked with the arrow keys.

import { h, range } from "../dom.js";

const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/** `cells` are elements, row by row. Without `onPick` the grid is only to be looked at. */
export function grid(label, size, cells, onPick) {
  const rows = range(0, size - 1).map((row) =>
    h("div", { role: "row" }, cells.slice(row * size, (row + 1) * size)),
  );
  const element = h(
    "div.grid",
    { role: onPick ? "grid" : "table", "aria-label": label, "--size": size },
    rows,
  );
  for (const cell of cells) cell.setAttribute("role", onPick ? "gridcell" : "cell");
  if (onPick) cells.forEach((cell, index) => makePickable(cell, index, size, cells, onPick));
  return element;
}

function makePickable(cell, index, size, cells, onPick) {
  const within = (place) => Math.min(Math.max(place, 0), size - 1);
  cell.tabIndex = index ? -1 : 0;
  cell.addEventListener("click", () => onPick(index + 1));
  cell.addEventListener("focus", () => cells.forEach((each) => (each.tabIndex = each === cell ? 0 : -1)));
  cell.addEventListener("keydown", (event) => {
    const step = STEPS[event.key];
    if (step)
      cells[within(Math.floor(index / size) + step[0]) * size + within((index % size) + step[1])].focus();
    else if (event.key === "Enter" || event.key === " ") onPick(index + 1);
    else return;
    event.preventDefault();
  });
}
