// A board of any size, with its marks and lines.

import { fill, h, range, redrawing, svg } from "../dom.js";
import { grid } from "./grid.js";

export const [BLANK, X, O] = [0, 3, 5];
export const TONES = { X: "altair", O: "ezio" };

const TILES = {
  0: { name: "blank" },
  3: { name: "X", player: "X" },
  5: { name: "O", player: "O" },
  30: { name: "spent X", player: "X" },
  50: { name: "spent O", player: "O" },
  100: { name: "blocked" },
};

export function mark(player) {
  const shape =
    player === "X"
      ? ["M27 27 73 73", "M73 27 27 73"].map((d) => svg("path", { d, pathLength: 1 }))
      : svg("circle", { cx: 50, cy: 50, r: 25, pathLength: 1 });
  return svg(
    "svg",
    { class: "mark", viewBox: "0 0 100 100", "data-tone": TONES[player], "aria-hidden": "true" },
    shape,
  );
}

/** Returns {element, draw}. `onPick(sector)` makes it playable. */
export function createBoard(size, onPick) {
  const cells = range(1, size * size).map((sector) => h("div.tile", { "data-sector": sector }));
  const strokes = svg("svg", { class: "strokes", viewBox: `0 0 ${size} ${size}`, "aria-hidden": "true" });
  const drawLines = redrawing(strokes, (lines) => lines.map((line) => stroke(line, size)));

  /** `tiles` is flat. `notes` maps a sector to "last", "best" or "mistake". A line is {player, sectors}. */
  function draw({ tiles, lines = [], notes = {} }) {
    cells.forEach((cell, index) => {
      const { name, player } = TILES[tiles[index]];
      const note = notes[index + 1];
      if (cell.dataset.tile !== name) fill(cell, player && mark(player));
      Object.assign(cell.dataset, { tile: name, note: note ?? "" });
      cell.setAttribute("aria-label", `Sector ${index + 1}: ${name}${note ? `, ${note}` : ""}`);
    });
    drawLines(lines);
  }

  const element = h(
    "div.board",
    { "--size": size, "data-dense": size > 10 },
    grid("Board", size, cells, onPick),
    strokes,
  );
  return { element, draw };
}

function stroke({ player, sectors }, size) {
  const centre = (sector) => `${((sector - 1) % size) + 0.5} ${Math.floor((sector - 1) / size) + 0.5}`;
  const d = `M${centre(Math.min(...sectors))} ${centre(Math.max(...sectors))}`;
  return svg("path", { d, pathLength: 1, "data-tone": TONES[player] });
}
