// The filtered games: three charts, two of which are about one field that the user picks, and the table.

import { go, linkWith } from "../address.js";
import { withQuery } from "../api.js";
import { LengthsChart } from "../charts/lengths.js";
import { OpeningsChart } from "../charts/openings.js";
import { SharesChart, summed } from "../charts/shares.js";
import { Loaded } from "../parts/notices.js";
import { useResource } from "../requests.js";
import { html } from "../view.js";
import { fieldName, plural } from "../words.js";
import { FIELD, FieldPicker, fieldKey, filtersFor } from "./fields.js";
import { Records } from "./records.js";

const UNFINISHED = "By field. A game that was forfeited, resigned or adjudicated counts as Unfinished";

export function Games({ query, ...listed }) {
  const { filters, version } = listed;
  // Under a filter each count is a pass over the games, so one request brings them all. Without one, the
  // openings and the lengths come at once from the tallies.
  const inOnePass = Object.keys(filters).some((name) => name !== "job");
  const by = inOnePass ? [...FIELD, "opening", "length"] : FIELD;
  const counted = useResource(withQuery("api/stats", { ...filters, by }), { version });
  const rows = counted.data?.records ?? [];
  const fields = summed(rows, fieldKey);
  const commonest = fields.reduce((most, row) => (row.games > most.games ? row : most), fields[0]);
  const field = fields.find((row) => fieldKey(row) === query.field) ?? commonest;

  function useCounts(name) {
    const url = field && withQuery("api/stats", { ...filters, ...filtersFor(field, fields), by: name });
    const tallied = useResource(!inOnePass && url, { version });
    if (!inOnePass || !field) return tallied;
    const own = rows.filter((row) => fieldKey(row) === fieldKey(field));
    return { data: { records: summed(own, (row) => row[name]) } };
  }
  const [openings, lengths] = [useCounts("opening"), useCounts("length")];

  const narrow = (row, more) => go(linkWith({ ...filtersFor(row, fields), ...more, after: null }));
  const basis = field ? `${plural(field.games, "game")} on ${fieldName(field)}` : "…";
  const charts = html`
    <section class="charts" aria-label="Charts">
      <${Chart} title="Verdicts" about=${fields.some((row) => row.unfinished) ? UNFINISHED : "By field"}>
        <${Loaded} of=${counted}>${() => html`<${SharesChart} rows=${fields} onPick=${narrow} />`}<//>
      <//>
      <${Chart} title="Altair’s wins by opening" about=${basis}
        control=${field && html`<${FieldPicker} field=${field} fields=${fields} />`}>
        <${Loaded} of=${openings}>
          ${({ records }) => html`
            <${OpeningsChart} size=${field.size} rows=${records.filter((row) => row.opening)}
              onPick=${(opening) => narrow(field, { opening })} />
          `}
        <//>
      <//>
      <${Chart} title="Game lengths" about=${basis}>
        <${Loaded} of=${lengths}>
          ${({ records }) => html`
            <${LengthsChart} rows=${records} onPick=${(length) => narrow(field, { length })} />
          `}
        <//>
      <//>
    </section>
  `;
  // Where there is nothing to draw, the table says why.
  const isBlank = counted.error || (counted.data ?? counted.previous)?.records.length === 0;
  const total = counted.data && fields.reduce((sum, row) => sum + row.games, 0);
  return html`
    ${!isBlank && charts}
    <${Records} ...${listed} counting=${!counted.error && { total }} />
  `;
}

const Chart = ({ title, about, control, children }) => html`
  <figure class="card">
    <figcaption class="row spread">
      <div><h2>${title}</h2><p class="muted">${about}</p></div>${control}
    </figcaption>
    ${children}
  </figure>
`;
