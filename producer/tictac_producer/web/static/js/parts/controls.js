// Small controls and labels that several views use.

import { html, useId, useRef, useState } from "../view.js";
import { capital, isActive, isFruitless, percent, spaced } from "../words.js";

const LONGEST_FACT = 40; // characters; a longer one gets a row of its own

/** Unlike a disabled button, one that is not `enabled` keeps the keyboard's focus. */
export function Button({ enabled = true, onClick, children, ...attributes }) {
  return html`
    <button type="button" aria-disabled=${!enabled} onClick=${(event) => enabled && onClick(event)} ...${attributes}>
      ${children}
    </button>
  `;
}

/**
 * `choices` are values, or [value, text] pairs. The arrow keys choose each one that they pass, so where that
 * has `consequences`, a choice made by a key counts only at Enter or when the focus leaves.
 */
export function Select({ choices, value, onChange, consequences, ...attributes }) {
  const [passing, setPassing] = useState(null);
  const isByKey = useRef(false);
  const pairs = choices.map((each) => (Array.isArray(each) ? each : [each, spaced(String(each))]));
  // A link may spell a value in its own way.
  if (!pairs.some(([each]) => String(each) === String(value))) pairs.push([value, value]);

  function settle(chosen) {
    setPassing(null);
    if (chosen !== null && chosen !== String(value)) onChange(chosen);
  }
  function onKeyDown(event) {
    isByKey.current = consequences && !event.altKey && !["Enter", " ", "Tab"].includes(event.key);
    if (passing === null || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    settle(event.key === "Enter" ? passing : null);
  }
  const release = () => (isByKey.current = false);
  return html`
    <select value=${passing ?? value} onKeyDown=${onKeyDown} onKeyUp=${release} onPointerDown=${release}
      onChange=${({ target }) => (isByKey.current ? setPassing : settle)(target.value)}
      onBlur=${() => settle(passing)} ...${attributes}>
      ${pairs.map(([each, text]) => html`<option value=${each}>${text}</option>`)}
    </select>
  `;
}

/**
 * A labelled control for a declared filter, option or setting: {label, about, hint} and one of `choices`, `bounds`
 * (a number), `check` (a switch) and `many` (a list of texts). With none of those it is a text.
 */
export function FormField({ declared, value, onChange, flagged, disabled, consequences }) {
  const { label, about, hint, flag, choices, bounds, check, many, placeholder, suggestions } = declared;
  const id = useId();
  const shared = { id, disabled, "aria-invalid": flagged || null, "aria-describedby": hint && `${id}-hint` };
  // A field of type "number" would show nothing of a value such as 1,000, and hand on nothing.
  const input = (text, changed, more) => html`
    <input ...${shared} type="text" inputmode=${bounds && "numeric"}
      list=${suggestions && `${id}-list`} placeholder=${placeholder} autocomplete="off" autocapitalize="none"
      spellcheck=${false} value=${text ?? ""} onInput=${(event) => changed(event.target.value)} ...${more} />
  `;
  let control;
  if (check) {
    const toggled = (event) => onChange(event.target.checked ? "true" : "");
    control = html`<input ...${shared} type="checkbox" checked=${value === "true"} onChange=${toggled} />`;
  } else if (choices) {
    const all = placeholder ? [["", placeholder], ...choices] : choices;
    control = html`<${Select} ...${shared} choices=${all} value=${value ?? ""} onChange=${onChange}
      consequences=${consequences} />`;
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
    <div class=${check ? "check" : "labelled"} title=${hint ? null : about}>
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

/** The names of some declarations for `FormField`, in their order but for the switches. */
export const switchesLast = (declared) =>
  Object.keys(declared).sort((one, other) => declared[one].check - declared[other].check);

/** A form that the page sends by itself. */
export const Form = ({ onSubmit, ...attributes }) =>
  html`<form onSubmit=${(event) => (event.preventDefault(), onSubmit())} ...${attributes} />`;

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
export function Facts({ pairs }) {
  const fact = ([term, value]) =>
    html`<div class=${value.length > LONGEST_FACT ? "long" : null}><dt>${term}</dt><dd>${value}</dd></div>`;
  return html`<dl class="facts">${pairs.filter(([, value]) => value != null).map(fact)}</dl>`;
}

export const Tags = ({ tags }) =>
  Object.entries(tags ?? {}).map((pair) => html`<span class="tag">${pair.join(": ")}</span>`);

/** Call it for a click at the foot of a card whose content is about to change. */
export const showCardTop = (event) => event.currentTarget.closest(".card").scrollIntoView();
