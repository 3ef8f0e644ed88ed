// A job's three charts. Two of them are about one size of field, which the user picks.

import { get } from "../api.js";
import { h, redrawing } from "../dom.js";
import { select } from "../parts/controls.js";
import { field } from "../words.js";
import { lengthsChart } from "./lengths.js";
import { openingsChart } from "./openings.js";
import { sharesChart } from "./shares.js";

/** Returns {element, update}. `onPick` gets verdict filters, and `onSize` the size that was chosen. */
export function overview(job, chosenSize, { onPick, onSize }, signal) {
  const element = h("section.charts", { "aria-label": "Charts", hidden: true });
  const stats = async (by, size) => (await get("api/stats", { job, by, size }, signal)).records;

  const draw = redrawing(element, (sizes, size, openings, won, recorded) => {
    const choices = sizes.map((row) => [row.size, field(row.size)]);
    const picker = select(
      { "aria-label": "Field size", "data-key": "size", onchange: choose },
      choices,
      size,
    );
    return [
      chart("Verdicts", "By size of field", sharesChart(sizes, onPick)),
      chart(
        "Openings",
        "Altair’s wins by first sector",
        openingsChart(size, openings, onPick),
        sizes.length > 1 && picker,
      ),
      chart("Game lengths", `Until the win or the last move, on ${field(size)}`, lengthsChart(won, recorded)),
    ];
  });

  function choose(event) {
    chosenSize = Number(event.target.value);
    onSize(chosenSize, update());
  }

  async function update() {
    const sizes = await stats("size");
    if (!sizes.length) return;
    const commonest = sizes.reduce((most, row) => (row.games > most.games ? row : most));
    const { size } = sizes.find((row) => row.size === chosenSize) ?? commonest;
    draw(
      sizes,
      size,
      ...(await Promise.all(["opening", "decided_at", "length"].map((by) => stats(by, size)))),
    );
    element.hidden = false;
  }

  return { element, update };
}

function chart(title, subtitle, content, control) {
  return h(
    "figure.card",
    h("figcaption.row.spread", h("div", h("h2", title), h("p.muted", subtitle)), control),
    content,
  );
}
