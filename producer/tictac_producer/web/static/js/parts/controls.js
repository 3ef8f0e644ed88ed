// Small controls and labels that several views use.

import { h } from "../dom.js";
import { capital, percent } from "../words.js";

export const labelled = (text, control) => h("label.labelled", h("span", text), control);

/** `choices` are values, or [value, text] pairs. */
export function select(attributes, choices, chosen) {
  const options = choices.map((choice) => {
    const [value, text] = Array.isArray(choice) ? choice : [choice, capital(choice)];
    return h("option", { value, selected: String(value) === String(chosen) }, text);
  });
  return h("select", attributes, options);
}

/** A verdict or a side, with its colour. */
export const side = (word) => h("span.side", { "data-tone": word.toLowerCase() }, word);

export const stateBadge = (state) => h("span.badge", { "data-state": state }, capital(state));

/** `share` is from 0 to 1, or null where the end is unknown. */
export function progressBar(share, label) {
  return h("progress", { value: share, "aria-label": label, title: share != null && percent(share) });
}

export function trail(...steps) {
  return h(
    "nav.trail",
    { "aria-label": "Breadcrumb" },
    steps.map(([href, text]) => h("a", { href }, text)),
  );
}

/** A list of [term, description] pairs. Those without a description are left out. */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value != null);
  return h(
    "dl.facts",
    known.map(([term, value]) => h("div", h("dt", term), h("dd", value))),
  );
}

/** Resolves to whether the user agreed. */
export function confirmed(question, consequence, verb) {
  const button = (kind, text, answer) => h(kind, { onclick: () => dialog.close(answer) }, text);
  const dialog = h(
    "dialog.card",
    { "aria-label": question },
    h("h2", question),
    h("p.muted", consequence),
    h("div.row", button("button", "Keep it", ""), button("button.danger", verb, "yes")),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
