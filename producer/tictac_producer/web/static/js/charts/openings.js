// A heat map of the field: how often Altair wins after opening on each sector, and in how many games.

import { Rulers } from "../parts/board.js";
import { Grid } from "../parts/grid.js";
import { html, useState } from "../view.js";
import { capital, number, percent, place, plural } from "../words.js";

const LARGEST_LABELLED = 5;
const LEAST_SPREAD = 0.1; // so that differences of chance are not drawn as stark ones

export function OpeningsChart({ size, rows, onPick }) {
  const [pointedAt, setPointedAt] = useState(null);
  const bySector = new Map(rows.map((row) => [row.opening, row]));
  const shares = rows.map((row) => row.altair / row.games);
  const low = Math.min(...shares, 1 - LEAST_SPREAD);
  const high = Math.max(...shares, low + LEAST_SPREAD);
  const most = Math.max(...rows.map((row) => row.games));
  const labelled = size <= LARGEST_LABELLED;

  function describe(sector) {
    const row = bySector.get(sector);
    if (!row) return `${capital(place(sector, size))}: no game opens here`;
    const wins = `Altair wins ${percent(row.altair / row.games)}, Ezio ${percent(row.ezio / row.games)}`;
    return `${capital(place(sector, size))}: ${wins} of ${plural(row.games, "game")}`;
  }

  function cell(sector) {
    const row = bySector.get(sector);
    const point = () => setPointedAt(sector);
    const style = row && {
      "--heat": (row.altair / row.games - low) / (high - low),
      "--weight": labelled ? 1 : 0.4 + 0.6 * Math.sqrt(row.games / most),
    };
    return {
      "aria-label": describe(sector),
      onPointerEnter: point,
      onFocus: point,
      children:
        row &&
        html`
          <div class="warm" style=${style}>
            ${labelled && html`${percent(row.altair / row.games)}<small>of ${number(row.games)}</small>`}
          </div>
        `,
    };
  }

  const key = html`${percent(low)}<i />${percent(high)}${!labelled && html`<span>Larger: more games</span>`}`;
  return html`
    <div class="heat ruled" onPointerLeave=${() => setPointedAt(null)} onFocusOut=${() => setPointedAt(null)}>
      <${Rulers} size=${size} />
      <div class="surface">
        <${Grid} label="Altair’s wins by opening sector" size=${size} cell=${cell}
          onPick=${(sector) => bySector.has(sector) && onPick(sector)} />
      </div>
    </div>
    <div class="legend scale">${pointedAt ? describe(pointedAt) : key}</div>
  `;
}
