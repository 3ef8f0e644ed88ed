// The options of an upload, which the server declares.

import { html, useAbout } from "../view.js";

const NAME = { label: "Job name", group: "Job", placeholder: "The file’s" };

/** Each as `FormField` takes it, under its name in the API. The hint has the flag, which messages use. */
export function optionsOf({ options, fields, max_nodes: mostNodes }) {
  const declare = ({ name, flag, label, group, help, metavar, bounds, words, repeatable }) => ({
    label,
    group,
    hint: html`${help} <code class="flag">${flag}</code>`,
    placeholder: /[=,]/.test(metavar) ? metavar : "Default",
    bounds: name === "nodes" ? [1, mostNodes] : bounds,
    choices: words.length ? words.map((word) => [word, word]) : null,
    suggestions: name === "column" ? fields.map((field) => `${field}=`) : null,
    check: !metavar,
    many: repeatable,
  });
  return { ...Object.fromEntries(options.map((each) => [each.name, declare(each)])), name: NAME };
}

const labelOf = (option, about) => about?.options.find(({ name }) => name === option)?.label;

/** What the page calls an option. */
export const OptionName = ({ option }) => `“${labelOf(option, useAbout()) ?? option}”`;

/** The server names the option at fault as the API does, at the start of its message. */
export function optionProblem({ field, message, status }, about) {
  if (status === 0) return { message: "it broke off, as the server did not answer" };
  if (field === "idempotency_key")
    return { message: "this is stored already, with other options. Drop it again to store a second copy" };
  const label = labelOf(field, about);
  return { message: label ? message.replace(`${field} `, `“${label}” `) : message };
}
