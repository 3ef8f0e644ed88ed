// A heat map of the field: how often Altair wins after opening on each sector.

import { h, range } from "../dom.js";
import { grid } from "../parts/grid.js";
import { percent, plural } from "../words.js";

const LARGEST_LABELLED = 6;
const LEAST_SPREAD = 0.1; // so that differences of chance are not drawn as stark ones

export function openingsChart(size, rows, onPick) {
  const bySector = new Map(rows.map((row) => [row.opening, row]));
  const shares = rows.map((row) => row.altair / row.games);
  const low = Math.min(...shares, 1 - LEAST_SPREAD);
  const high = Math.max(...shares, low + LEAST_SPREAD);

  function cell(sector) {
    const row = bySector.get(sector);
    if (!row) return h("div", { title: `Sector ${sector}: no game opens here`, "data-key": sector });
    const share = row.altair / row.games;
    const heat = (share - low) / (high - low);
    const wins = `Altair wins ${percent(share)}, Ezio ${percent(row.ezio / row.games)}`;
    const title = `Sector ${sector}: ${wins} of ${plural(row.games, "game")}`;
    const attributes = {
      title,
      "aria-label": title,
      "data-key": sector,
      "data-hot": heat > 0.7,
      "--heat": heat,
    };
    return h("div.warm", attributes, size <= LARGEST_LABELLED && percent(share));
  }

  const cells = range(1, size * size).map(cell);
  return [
    h(
      "div.heat",
      grid("Altair’s wins by opening sector", size, cells, (opening) => onPick({ size, opening })),
    ),
    h("div.legend.scale", percent(low), h("i"), percent(high)),
  ];
}
