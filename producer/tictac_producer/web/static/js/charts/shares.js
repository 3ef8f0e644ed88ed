// How the verdicts divide on each size of field.

import { h } from "../dom.js";
import { side } from "../parts/controls.js";
import { VERDICTS, field, number, percent, plural } from "../words.js";

const LABELLED_SHARE = 0.11; // a narrower part has no room for its number

export const countOf = (row, verdict) => row[verdict.toLowerCase()];

/** `onPick` gets the filters for the part that was clicked. */
export function sharesChart(rows, onPick) {
  const seen = VERDICTS.filter((verdict) => rows.some((row) => countOf(row, verdict)));
  return [
    h(
      "div.shares",
      rows.map((row) => bar(row, onPick)),
    ),
    h("div.legend", seen.map(side)),
  ];
}

function bar(row, onPick) {
  const parts = VERDICTS.filter((verdict) => countOf(row, verdict)).map((verdict) => {
    const share = countOf(row, verdict) / row.games;
    const title = `${verdict} on ${field(row.size)}: ${plural(countOf(row, verdict), "game")}, ${percent(share)}`;
    return h(
      "button",
      {
        title,
        "aria-label": title,
        "data-tone": verdict.toLowerCase(),
        "data-key": `${verdict} ${row.size}`,
        "--share": share,
        onclick: () => onPick({ size: row.size, verdict }),
      },
      share >= LABELLED_SHARE && percent(share),
    );
  });
  return h(
    "div",
    h("div.row.spread", h("strong", field(row.size)), h("span.muted", number(row.games))),
    h("div.bar", parts),
  );
}
