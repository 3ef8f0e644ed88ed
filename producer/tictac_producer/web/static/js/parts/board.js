// A board of any size, with its marks, lines and notes.

import { html, range } from "../view.js";
import { capital, hasCoordinates, letter, place } from "../words.js";
import { Grid } from "./grid.js";

export const [BLANK, X, O] = [0, 3, 5];

const TONES = { X: "altair", O: "ezio" };
const TILES = {
  0: { name: "blank" },
  3: { name: "X", player: "X" },
  5: { name: "O", player: "O" },
  30: { name: "spent X", player: "X" },
  50: { name: "spent O", player: "O" },
  100: { name: "blocked" },
};

/** The tiles after these moves, as one list. */
export function tilesAfter(size, moves) {
  const tiles = Array(size ** 2).fill(BLANK);
  // A damaged link may name sectors that there are not.
  moves.forEach((sector, index) => sector - 1 in tiles && (tiles[sector - 1] = index % 2 ? O : X));
  return tiles;
}

export const rowsOf = (size, tiles) =>
  range(0, size - 1).map((row) => tiles.slice(row * size, (row + 1) * size));

export function Mark({ player }) {
  const shape =
    player === "X"
      ? ["M27 27 73 73", "M73 27 27 73"].map((d) => html`<path d=${d} pathLength="1" />`)
      : html`<circle cx="50" cy="50" r="25" pathLength="1" />`;
  return html`
    <svg class="mark" viewBox="0 0 100 100" data-tone=${TONES[player]} aria-hidden="true">${shape}</svg>
  `;
}

/**
 * `tiles` is one list, and a line is {player, sectors}. `notes` maps a sector to {kind, text, says, heat}:
 * its style, what is written on it, what a screen reader is told, and how strongly it is coloured.
 * `onPick(sector)` gets the blanks that are chosen while the board is `open`.
 */
export function Board({ size, tiles, lines = [], notes = {}, onPick, open }) {
  function cell(sector) {
    const { name, player } = TILES[tiles[sector - 1]];
    const { kind, text, says = kind, heat } = notes[sector] ?? {};
    const label = `${capital(place(sector, size))}: ${name}${says ? `, ${says}` : ""}`;
    return {
      class: "tile",
      title: says && label,
      style: { "--heat": heat },
      "aria-label": label,
      "data-sector": sector,
      "data-tile": name,
      "data-note": kind,
      children: [player && html`<${Mark} player=${player} />`, text && html`<b>${text}</b>`],
    };
  }
  const pick = onPick && ((sector) => open && tiles[sector - 1] === BLANK && onPick(sector));
  return html`
    <div class="board ruled" style=${{ "--size": size }} data-dense=${hasCoordinates(size) || null}
      data-open=${open || null}>
      <${Rulers} size=${size} />
      <div class="surface">
        <${Grid} label="Board" size=${size} cell=${cell} onPick=${pick} />
        <svg class="strokes" viewBox="0 0 ${size} ${size}" aria-hidden="true">
          ${lines.map((line) => stroke(line, size))}
        </svg>
      </div>
    </div>
  `;
}

/** The letters and numbers of a large field. Their parent is `ruled`, and the field its `surface`. */
export function Rulers({ size }) {
  const ruler = (kind, name) => html`
    <div class="ruler ${kind}" aria-hidden="true">${range(0, size - 1).map((at) => html`<i>${name(at)}</i>`)}</div>
  `;
  return hasCoordinates(size) && [ruler("across", letter), ruler("down", (row) => row + 1)];
}

function stroke({ player, sectors }, size) {
  const centre = (sector) => `${((sector - 1) % size) + 0.5} ${Math.floor((sector - 1) / size) + 0.5}`;
  const d = `M${centre(Math.min(...sectors))} ${centre(Math.max(...sectors))}`;
  return html`<path key=${d} d=${d} pathLength="1" data-tone=${TONES[player]} />`;
}

/** Notes for the blanks that an answer with `all` has proven. */
export function gradeNotes(answer) {
  const grades = {
    winning: ["win", "W", "wins"],
    drawing: ["draw", "D", "draws"],
    losing: ["loss", "L", "loses"],
  };
  return Object.fromEntries(
    Object.entries(grades).flatMap(([name, [kind, text, says]]) =>
      (answer[name] ?? []).map((sector) => [sector, { kind, text, says }]),
    ),
  );
}

export const GRADES_KEY =
  "W wins, D draws and L loses for the side to move. An unmarked blank is not proven.";
