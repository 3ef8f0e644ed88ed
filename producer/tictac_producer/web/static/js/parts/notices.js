// What stands beside content or in its place: that it is loading, that there is none, or what went wrong.

import { html, useLayoutEffect, useRef } from "../view.js";
import { capital } from "../words.js";

const ended = (text) => (/[.?]$/.test(text) ? text : `${text}.`);
export const sentence = ({ message }) => ended(capital(message));

/** The server names the parameter at fault as the API does, at the start of its message. */
export const relabelled = ({ field, message }, label) => ({
  message: label ? message.replace(`${field} `, `“${label}” `) : message,
});

export function Title({ children: text }) {
  useLayoutEffect(() => void (document.title = `${text} · tictac`), [text]);
  return html`<h1>${text}</h1>`;
}

/** `kind` is "error", "outage", "warning", "news" or "note". */
export function Notice({ kind = "note", action, children }) {
  return html`
    <div class="notice" data-kind=${kind} role=${kind === "note" ? null : "alert"}>
      <p>${children}</p>
      ${action}
    </div>
  `;
}

/** The `notices` of an answer. They may start with a name, whose letters must stay as they are. */
export const Notes = ({ notices }) => notices.map((text) => html`<${Notice}>Note: ${ended(text)}<//>`);

/** It takes a resource, which can be asked `again`, or an action, which can be dismissed. */
export function Failure({ error, again, dismiss }) {
  const [text, onClick] = again ? ["Try again", again] : ["Dismiss", dismiss];
  const action = onClick && html`<button type="button" class="small" onClick=${onClick}>${text}</button>`;
  return error && html`<${Notice} kind="error" action=${action}>${sentence(error)}<//>`;
}

export function Empty({ title, action, children }) {
  return html`<div class="empty"><h2>${title}</h2><p>${children}</p>${action}</div>`;
}

/** In place of a whole view. Its `ways` on are [href, text] pairs. */
export function DeadEnd({ ways = [], children }) {
  return html`
    <div class="card empty">
      <${Title}>Nothing to show here<//>
      <p>${children}</p>
      <div class="row">
        ${[...ways, ["#/", "See all jobs"]].map(
          ([href, text]) => html`
            <a class="button" href=${href}>${text}</a>
          `,
        )}
      </div>
    </div>
  `;
}

export const Loading = ({ children = "Loading…" }) => html`<p class="loading" role="status">${children}</p>`;

/**
 * Draws its child, a function, with the data of all the resources in `of`. While they load, what it drew
 * last stays, faded, so that the page does not jump. `failed(error)` may word an error in its own way.
 */
export function Loaded({ of, failed, children: draw }) {
  const resources = [of].flat();
  const faulty = resources.find((each) => each.error);
  const loading = !faulty && resources.some((each) => !each.data);
  const drawn = useRef(null);
  if (faulty) drawn.current = failed?.(faulty.error) || html`<${Failure} ...${faulty} />`;
  else if (!loading) drawn.current = draw(...resources.map((each) => each.data));
  return html`
    <div class="loaded" aria-busy=${loading}>
      ${loading && html`<${Loading} />`}
      <div class="content">${drawn.current}</div>
    </div>
  `;
}
