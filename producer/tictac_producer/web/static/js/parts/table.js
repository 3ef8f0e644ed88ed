// A table of records.

import { h } from "../dom.js";

/**
 * A column is {title, cell(record), kind}. Kinds: "number", "name" (may be long), "minor" (not on phones).
 * A click anywhere on a row follows the row's link.
 */
export function table(label, columns, records) {
  const head = h(
    "tr",
    columns.map(({ title, kind }) => h("th", { scope: "col", class: kind }, title)),
  );
  const rows = records.map((record) =>
    h(
      "tr",
      { onclick: followLink },
      columns.map(({ cell, kind }) => h("td", { class: kind }, cell(record) ?? "–")),
    ),
  );
  return h("div.scroller", h("table", { "aria-label": label }, h("thead", head), h("tbody", rows)));
}

function followLink(event) {
  if (!event.target.closest("a") && getSelection().isCollapsed)
    event.currentTarget.querySelector("a")?.click();
}
