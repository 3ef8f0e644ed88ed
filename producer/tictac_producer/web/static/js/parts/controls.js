// Small controls and labels that several views use.

import { html, useId } from "../view.js";
import { capital, isActive, isFruitless, percent } from "../words.js";

/** Unlike a disabled button, one that is not `enabled` keeps the keyboard's focus. */
export function Button({ enabled = true, onClick, children, ...attributes }) {
  return html`
    <button type="button" aria-disabled=${!enabled} onClick=${() => enabled && onClick()} ...${attributes}>
      ${children}
    </button>
  `;
}

/** `choices` are values, or [value, text] pairs. */
export function Select({ choices, value, onChange, ...attributes }) {
  const pairs = choices.map((each) => (Array.isArray(each) ? each : [each, capital(String(each))]));
  // A link may spell a value in its own way.
  if (!pairs.some(([each]) => String(each) === String(value))) pairs.push([value, value]);
  return html`
    <select value=${value} onChange=${(event) => onChange(event.target.value)} ...${attributes}>
      ${pairs.map(([each, text]) => html`<option value=${each}>${text}</option>`)}
    </select>
  `;
}

/**
 * A labelled control for a declared filter, option or setting: {label, hint} and one of `choices`, `bounds`
 * (a number), `check` (a switch) and `many` (a list of texts). With none of those it is a text.
 */
export function FormField({ declared, value, onChange, flagged, disabled }) {
  const { label, hint, flag, choices, bounds, check, many, placeholder, suggestions } = declared;
  const id = useId();
  const shared = { id, disabled, "aria-invalid": flagged || null, "aria-describedby": hint && `${id}-hint` };
  const input = (text, changed, more) => html`
    <input ...${shared} type=${bounds ? "number" : "text"} min=${bounds?.[0]} max=${bounds?.[1]}
      list=${suggestions && `${id}-list`} placeholder=${placeholder} autocomplete="off" autocapitalize="none"
      spellcheck=${false} value=${text ?? ""} onInput=${(event) => changed(event.target.value)} ...${more} />
  `;
  let control;
  if (check) {
    const toggled = (event) => onChange(event.target.checked ? "true" : "");
    control = html`<input ...${shared} type="checkbox" checked=${value === "true"} onChange=${toggled} />`;
  } else if (choices) {
    const all = placeholder ? [["", placeholder], ...choices] : choices;
    control = html`<${Select} ...${shared} choices=${all} value=${value ?? ""} onChange=${onChange} />`;
  } else if (many) {
    const texts = [...(value ?? []), ""];
    control = texts.map((text, at) =>
      input(
        text,
        (typed) => onChange(texts.with(at, typed).filter(Boolean)),
        at && { id: null, "aria-label": `${label} ${at + 1}` },
      ),
    );
  } else control = input(value, onChange);
  return html`
    <div class=${check ? "check" : "labelled"}>
      <label for=${id}>${label}</label>
      ${control}
      ${hint && html`<small id="${id}-hint">${hint} ${flag && html`<code class="flag">${flag}</code>`}</small>`}
      ${
        suggestions &&
        html`
          <datalist id="${id}-list">${suggestions.map((each) => html`<option value=${each} />`)}</datalist>
        `
      }
    </div>
  `;
}

/** A verdict or a side, in its colour. */
export const Side = ({ word, children }) =>
  html`<span class="side" data-tone=${word.toLowerCase()}>${children ?? word}</span>`;

export function StateBadge({ job }) {
  if (job.superseded_by) return html`<span class="badge" data-state="cancelled">Superseded</span>`;
  const [state, text] = isFruitless(job) ? ["fruitless", "Nothing usable"] : [job.state, capital(job.state)];
  return html`<span class="badge" data-state=${state}>${text}</span>`;
}

/** `share` is from 0 to 1, or null where the end is unknown. */
export const Progress = ({ share, label }) =>
  share === null
    ? html`<progress key="endless" aria-label=${label} />`
    : html`<progress value=${share} aria-label=${label} title=${percent(share)} />`;

export const JobProgress = ({ job }) =>
  isActive(job) && html`<${Progress} share=${job.progress} label="Progress" />`;

/** `steps` are [href, text] pairs. */
export const Trail = ({ steps, label = "Breadcrumb" }) => html`
  <nav class="trail" aria-label=${label}>
    ${steps.map(([href, text]) => html`<a href=${href}>${text}</a>`)}
  </nav>
`;

/** `pairs` are [term, description]. Those without a description are left out. */
export const Facts = ({ pairs }) => html`
  <dl class="facts">
    ${pairs.map(([term, value]) => value != null && html`<div><dt>${term}</dt><dd>${value}</dd></div>`)}
  </dl>
`;

export const Tags = ({ tags }) =>
  Object.entries(tags ?? {}).map((pair) => html`<span class="tag">${pair.join(": ")}</span>`);
