// A table of records. On a phone each row wraps, and its cells carry their titles.

import { RECORDS } from "../declared.js";
import { html } from "../view.js";
import { number, spaced } from "../words.js";

const SHOWN = { number, word: spaced, text: String };

/**
 * A column is {title, cell(record), kind, needs, about}. The kinds are "number", "name" (which may be long), "lead"
 * (which needs no title on a phone) and "prose". One that `needs` a field is left out if no record has it.
 * A click anywhere on a row follows the row's first link. A column with a `field` can be sorted by:
 * `sort` is that field, after a "-" if it descends, and `sortLink(sort)` leads to another order.
 */
export function Table({ label, columns, records, sort, sortLink }) {
  const used = columns.filter(({ needs }) => !needs || records.some((record) => record[needs] != null));
  const drawCell = ({ title, cell, kind }, record) => {
    const content = cell(record);
    return html`
      <td class=${kind} data-title=${title} data-empty=${content == null || null}>
        ${kind?.includes("player") ? html`<span>${content ?? "–"}</span>` : (content ?? "–")}
      </td>
    `;
  };
  const drawTitle = ({ title, kind, field, about }) => {
    if (!field || !sortLink) return html`<th scope="col" class=${kind} title=${about}>${title}</th>`;
    const order = sort === field ? "ascending" : sort === `-${field}` ? "descending" : null;
    const next = order === "descending" ? null : order ? `-${field}` : field;
    return html`
      <th scope="col" class=${kind} aria-sort=${order} title=${about}>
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

/**
 * For a declared kind of record, a function that gives a field's column. It takes the field's name and what is
 * to differ: any part of a column, or `show(value, record)`, which draws a value that is not null.
 */
export const columnsOf =
  (records) =>
  (name, { show, ...more } = {}) => {
    const { about, type, optional, sorts } = RECORDS[records][name];
    return {
      title: spaced(name),
      cell: (record) => (record[name] == null ? null : (show ?? SHOWN[type])(record[name], record)),
      kind: type === "number" ? "number" : null,
      needs: optional && name,
      field: sorts && name,
      about,
      ...more,
    };
  };

function followLink(event) {
  if (!event.target.closest("a") && getSelection().isCollapsed)
    event.currentTarget.querySelector("a")?.click();
}
