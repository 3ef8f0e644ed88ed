// A card for a question whose answer comes whole, such as the standings.

import { address, amend, linkWith, wholeNumber } from "../address.js";
import { downloadLink } from "../api.js";
import { QUERY_OPTIONS } from "../declared.js";
import { FormField } from "../parts/controls.js";
import { Failure, Loaded, relabelled } from "../parts/notices.js";
import { Table } from "../parts/table.js";
import { html } from "../view.js";
import { number } from "../words.js";
import { Command, refusedIn } from "./filter-bar.js";

const FIRST_ROWS = 50;

/**
 * It draws its child as `Loaded` does, and offers the same answer as a download and as a command. `option` is
 * one of the question's own, kept in the address: its `name`, and the rest as `FormField` takes it.
 */
export function Summary({ title, question, parameters, of, tab, option, children }) {
  const { query } = address.use();
  const control = option && { ...QUERY_OPTIONS[question][option.name], ...option };
  const failed = (error) =>
    option && error.field === option.name
      ? html`<${Failure} error=${relabelled(error, option.label)} />`
      : refusedIn(tab)(error);
  const csv = downloadLink(`api/${question}`, { ...parameters, format: "csv" });
  return html`
    <section class="card flush">
      <header class="row spread">
        <h2>${title}</h2>
        ${
          option &&
          html`
            <${FormField} declared=${control} value=${query[option.name]}
              onChange=${(value) => amend({ [option.name]: value })} />
          `
        }
      </header>
      <${Loaded} of=${of} failed=${failed}>${children}<//>
      <footer class="row">
        <a class="button small" download="" href=${csv} aria-label="CSV of ${question}">↓ CSV</a>
        <${Command} name=${question} parameters=${parameters} />
      </footer>
    </section>
  `;
}

/** A table of as many rows as the address asks for. `columns(rows)` may fit a scale to those. */
export function FirstRows({ label, columns, records }) {
  const rows = wholeNumber(address.use().query.rows, 1, Infinity, FIRST_ROWS);
  const shown = records.slice(0, rows);
  const more = html`<a href=${linkWith({ rows: 4 * rows })}>Show more of the ${number(records.length)} rows</a>`;
  return html`
    <${Table} label=${label} columns=${columns(shown)} records=${shown} />
    ${records.length > rows && html`<p class="more">${more}</p>`}
  `;
}
