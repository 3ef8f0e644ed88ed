// A table of records. On a phone each row wraps, and its cells carry their titles.

import { html } from "../view.js";

/**
 * A column is {title, cell(record), kind, needs}. The kinds are "number", "name" (which may be long), "lead"
 * (which needs no title on a phone) and "prose". One that `needs` a field is left out if no record has it.
 * A click anywhere on a row follows the row's first link. A column with a `field` can be sorted by:
 * `sort` is that field, after a "-" if it descends, and `sortLink(sort)` leads to another order.
 */
export function Table({ label, columns, records, sort, sortLink }) {
  const used = columns.filter(({ needs }) => !needs || records.some((record) => record[needs] != null));
  const drawCell = ({ title, cell, kind }, record) => {
    const content = cell(record);
    return html`
      <td class=${kind} data-title=${title} data-empty=${content == null || null}>${content ?? "–"}</td>
    `;
  };
  const drawTitle = ({ title, kind, field }) => {
    if (!field || !sortLink) return html`<th scope="col" class=${kind}>${title}</th>`;
    const order = sort === field ? "ascending" : sort === `-${field}` ? "descending" : null;
    const next = order === "descending" ? null : order ? `-${field}` : field;
    return html`
      <th scope="col" class=${kind} aria-sort=${order}>
        <a href=${sortLink(next)} aria-label="Sort by ${title}">${title}</a>
      </th>
    `;
  };
  return html`
    <div class="tabular" style=${{ "--columns": used.length }}>
      <table class="records" aria-label=${label}>
        <thead>
          <tr>${used.map(drawTitle)}</tr>
        </thead>
        <tbody>
          ${records.map(
            (record) => html`
              <tr onClick=${followLink}>${used.map((each) => drawCell(each, record))}</tr>
            `,
          )}
        </tbody>
      </table>
    </div>
  `;
}

export const column = (title, cell, kind, needs) => ({ title, cell, kind, needs });
export const sortable = (field, declared) => ({ ...declared, field });

function followLink(event) {
  if (!event.target.closest("a") && getSelection().isCollapsed)
    event.currentTarget.querySelector("a")?.click();
}
