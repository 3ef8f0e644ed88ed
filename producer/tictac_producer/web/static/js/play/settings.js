// The settings of a game against the engine.

import { amend, go, link } from "../address.js";
import { SIZES, VARIANTS } from "../declared.js";
import { FormField } from "../parts/controls.js";
import { Dialog } from "../parts/dialog.js";
import { html, range, useState } from "../view.js";
import { square } from "../words.js";

const [MIN_K, FIVE] = [3, 5];

/** Each setting with the choices that those before it leave. The first choice, or `usual`, is the default. */
const DECLARED = {
  size: () => ({ label: "Field", choices: range(...SIZES).map((size) => [size, square(size)]) }),
  rules: () => ({
    label: "Rules",
    choices: [
      ["line", "First line wins"],
      ["score", "Most lines win"],
    ],
  }),
  variant: ({ size, rules }) => ({
    label: "Variant",
    choices: Object.keys(VARIANTS).filter((name) =>
      rules === "score" ? name === "freestyle" : size >= (VARIANTS[name].onlyK ?? MIN_K),
    ),
  }),
  k: ({ size, rules, variant }) => ({
    label: "In a line",
    choices:
      rules === "score" ? [MIN_K] : range(VARIANTS[variant].onlyK ?? MIN_K, VARIANTS[variant].onlyK ?? size),
    usual: rules === "score" ? MIN_K : Math.min(size, FIVE),
  }),
  you: () => ({
    label: "You play",
    choices: [
      ["X", "X, first"],
      ["O", "O, second"],
      ["both", "Both sides"],
    ],
  }),
  strategy: () => ({
    label: "Engine",
    choices: [
      ["search", "Strong"],
      ["classic", "Classic"],
    ],
  }),
};

/** Returns the settings that were asked for, and the labels of those that are impossible. */
export function readSettings(asked) {
  const [settings, impossible] = [{}, []];
  for (const [name, declare] of Object.entries(DECLARED)) {
    const { label, choices, usual } = declare(settings);
    const values = choices.map((choice) => [choice].flat()[0]);
    const chosen = values.find((value) => String(value) === String(asked[name]));
    settings[name] = chosen ?? usual ?? values[0];
    const isUnused = name === "k" && settings.rules === "score";
    if (asked[name] && chosen === undefined && !isUnused) impossible.push(label);
  }
  return [settings, impossible];
}

/** A change that ends a game `inProgress` is asked about first. Sides can be swapped only while it is `open`. */
export function Settings({ settings, outcomes, inProgress, open }) {
  const [wanted, setWanted] = useState(null);
  const start = (next) => go(link("/play", { ...next, outcomes }));

  function change(name, value) {
    if (name === "strategy" || (name === "you" && open)) return amend({ [name]: value });
    const [next] = readSettings({
      ...settings,
      ...(["size", "rules"].includes(name) && { k: null }),
      [name]: value,
    });
    return inProgress ? setWanted(next) : start(next);
  }

  const field = ([name, declare]) => {
    const declared = declare(settings);
    return html`
      <${FormField} declared=${declared} value=${settings[name]} disabled=${declared.choices.length < 2}
        consequences onChange=${(value) => change(name, value)} />
    `;
  };
  return html`
    <div class="fields settings">${Object.entries(DECLARED).map(field)}</div>
    ${
      wanted &&
      html`
        <${Dialog} question="Start a new game?" verb="New game" refusal="Keep this game"
          onAgree=${() => start(wanted)} onClose=${() => setWanted(null)}>
          <p class="muted">This setting cannot change in the middle of a game.</p>
        <//>
      `
    }
  `;
}
