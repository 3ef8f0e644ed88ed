// The names that count as other names. They hold for all jobs, so only an admin may change them.

import { put, remove, withQuery } from "../api.js";
import { Form, FormField } from "../parts/controls.js";
import { Failure } from "../parts/notices.js";
import { useAction, useResource } from "../requests.js";
import { useRole } from "../session.js";
import { html, useState } from "../view.js";

const BLANK = { old: "", new: "" };

/** `names` are suggested, and `onChange` is called once an alias is added or removed. */
export function Aliases({ names, onChange }) {
  const mayChange = useRole("admin");
  const aliases = useResource("api/aliases");
  const action = useAction();
  const [wanted, setWanted] = useState(BLANK);
  const records = aliases.previous?.records ?? [];
  if (!records.length && !(mayChange && names.length)) return null;

  const act = (task) => action.run(() => task().then(aliases.again).then(onChange));
  const add = () => act(() => put("api/aliases", wanted).then(() => setWanted(BLANK)));
  const field = (name, label) => html`
    <${FormField} declared=${{ label, suggestions: names }} value=${wanted[name]}
      onChange=${(value) => setWanted({ ...wanted, [name]: value })} />
  `;
  const removal = (old) => html`
    <button class="small" aria-label="Remove the alias of ${old}"
      onClick=${() => act(() => remove(withQuery("api/aliases", { old })))}>
      Remove
    </button>
  `;
  const alias = ({ old, new: counted }) => html`
    <li class="row">
      <span><strong>${old}</strong> counts as <strong>${counted}</strong></span>${mayChange && removal(old)}
    </li>
  `;
  return html`
    <details class="card aliases">
      <summary>Aliases${records.length > 0 && html` <span class="tag">${records.length}</span>`}</summary>
      <div class="panel">
        <p class="muted">Two names of one player count as one, in every job. The records stay as they are.</p>
        ${records.length > 0 && html`<ul class="plain">${records.map(alias)}</ul>`}
        ${
          mayChange &&
          html`
            <${Form} class="fields roomy" onSubmit=${add}>
              ${field("old", "The name")}${field("new", "Counts as")}<button>Add the alias</button>
            <//>
          `
        }
        <${Failure} ...${action} />
      </div>
    </details>
  `;
}
