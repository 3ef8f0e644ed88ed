// A page of records, with their count, the downloads, and the way to the other pages.

import { address, go, linkWith, listed } from "../address.js";
import { downloadLink, withQuery } from "../api.js";
import { FORMATS } from "../declared.js";
import { Button, showCardTop } from "../parts/controls.js";
import { Loaded, Notes } from "../parts/notices.js";
import { Table } from "../parts/table.js";
import { useResource } from "../requests.js";
import { html, useLayoutEffect, useRef, useState } from "../view.js";
import { capital, plural } from "../words.js";
import { COLUMNS, JOB_COLUMN, withoutNamingTags } from "./columns.js";
import { Command, refusedIn } from "./filter-bar.js";
import { NOUNS, keepListing, linkedRows, pageUrl } from "./listing.js";

let opened = null; // the link to a record that was last followed
export const rememberLink = ({ target }) => (opened = target.closest("td a, .neighbours a")?.hash ?? opened);

/**
 * `filters` are the API's, and `empty(notices)` is drawn if nothing meets them. A game opens at `move`. A caller
 * that counts the records itself passes `counting`, which is {total} once it knows.
 * The address lists each page's cursor so far as `after`, so a link or Back keeps the way to the earlier ones.
 */
export function Records({
  kind,
  tab = kind,
  title,
  filters,
  version,
  empty,
  move,
  counting,
  columns = COLUMNS[kind],
}) {
  const { after, sort } = address.use().query;
  const [cursors, ordered] = [listed(after, "."), { ...filters, sort }];
  const listing = { kind, parameters: ordered, cursors, move };
  const [url, here] = [pageUrl(listing), linkWith({})];
  useLayoutEffect(() => keepListing(listing, here), [url, here]);
  const page = useResource(url, { version });
  // Counting may take longer than a page, so it waits for the first.
  const isAll = page.data?.next === null && !cursors.length;
  const counted = useResource(
    page.previous && !counting && !isAll && withQuery(`api/${kind}`, { ...filters, limit: 1, count: true }),
    { version },
  );
  const total = isAll ? page.data.records.length : (counting || counted.data)?.total;
  const turnTo = (pages) => go(linkWith({ after: pages.join(".") }));

  // Next may be pressed before the page that it follows has come.
  const [leaving, setLeaving] = useState(null);
  useLayoutEffect(() => {
    if (leaving === url && !page.data) return;
    if (leaving === url && page.data.next) turnTo([...cursors, page.data.next]);
    setLeaving(null);
  }, [leaving, url, page.data]);

  // Coming back from a record leads to its row.
  const card = useRef(null);
  useLayoutEffect(() => {
    if (!page.data) return;
    [...card.current.querySelectorAll("td a")].find((each) => each.hash === opened)?.focus();
    opened = null;
  }, [Boolean(page.previous)]);

  // Only the route `games` has a verdict's moves.
  const formats = FORMATS.filter(({ only }) => !only || only === (kind === "verdicts" ? "games" : kind));
  const download = ({ format, label, only }) => html`
    <a class="button small" download="" href=${downloadLink(`api/${only ?? kind}`, { ...ordered, format })}>
      ↓ ${label}
    </a>
  `;
  const draw = (found) =>
    found.records.length === 0
      ? cursors.length
        ? refusedIn(tab)({ field: "after" })
        : empty(found.notices)
      : html`
          <${Notes} notices=${found.notices} />
          <${Table} label=${title ?? capital(`${NOUNS[kind]}s`)}
            columns=${filters.job ? columns : [JOB_COLUMN, ...columns]}
            sort=${sort} sortLink=${(sort) => linkWith({ sort, after: null })}
            records=${withoutNamingTags(linkedRows(found, listing))} />
        `;
  const footer = html`
    <footer class="row spread">
      <div class="row">
        <span class="total" role="status">
          ${total === undefined ? "Counting…" : plural(total, NOUNS[kind])}
        </span>
        ${formats.map(download)}
        ${
          kind === "mistakes" &&
          html`
            <a class="button small" download="" title="The positions before them, to upload or to test a bot on"
              href=${downloadLink("api/mistakes", { ...filters, boards: true, format: "jsonl" })}>
              ↓ As boards
            </a>
          `
        }
      </div>
      <div class="row">
        <${Button} class="small" enabled=${cursors.length > 0}
          onClick=${(event) => (showCardTop(event), turnTo(cursors.slice(0, -1)))}>
          ← Previous
        <//>
        <span class="muted">Page ${cursors.length + 1}</span>
        <${Button} class="small" enabled=${page.data?.next !== null}
          onClick=${(event) => (showCardTop(event), setLeaving(url))}>
          Next →
        <//>
      </div>
      <${Command} name=${kind} parameters=${ordered} />
    </footer>
  `;
  return html`
    <section class="card flush" ref=${card} onClick=${rememberLink}>
      ${title && html`<h2>${title}</h2>`}
      <${Loaded} of=${page} failed=${refusedIn(tab)}>${draw}<//>
      ${!page.error && footer}
    </section>
  `;
}
