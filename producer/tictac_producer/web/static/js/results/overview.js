// Three charts of the filtered games. Two of them are about one field, which the user picks.

import { go, linkWith } from "../address.js";
import { withQuery } from "../api.js";
import { Loaded } from "../parts/notices.js";
import { useResource } from "../requests.js";
import { FieldPicker, fieldKey, filtersFor, useFields } from "./fields.js";
import { html } from "../view.js";
import { fieldName, plural } from "../words.js";
import { LengthsChart } from "../charts/lengths.js";
import { OpeningsChart } from "../charts/openings.js";
import { SharesChart } from "../charts/shares.js";

export function Overview({ query, filters, version }) {
  const counted = useFields(filters, version);
  const fields = counted.data?.records ?? [];
  const commonest = fields.reduce((most, row) => (row.games > most.games ? row : most), fields[0]);
  const field = fields.find((row) => fieldKey(row) === query.field) ?? commonest;
  const useStats = (by, wanted) => {
    const url = field && withQuery("api/stats", { ...filters, ...filtersFor(field, fields), by });
    const stats = useResource(wanted && url, { version });
    return field && !wanted ? { data: { records: [] } } : stats; // each may cost a pass over all the games
  };
  const openings = useStats("opening", true);
  const won = useStats("decided_at", field?.altair || field?.ezio);
  const recorded = useStats("length", field?.stale || field?.unfinished);
  // Where there is nothing to draw, the table says why.
  if (counted.error || (counted.data ?? counted.previous)?.records.length === 0) return null;

  const narrow = (row, more) => go(linkWith({ ...filtersFor(row, fields), ...more, after: null }));
  const basis = field ? `${plural(field.games, "game")} on ${fieldName(field)}` : "…";
  return html`
    <section class="charts" aria-label="Charts">
      <${Chart} title="Verdicts" about="By field">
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
        <${Loaded} of=${[won, recorded]}>
          ${(one, other) => html`<${LengthsChart} won=${one.records} recorded=${other.records} />`}
        <//>
      <//>
    </section>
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
