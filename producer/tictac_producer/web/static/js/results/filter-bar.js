// The filters' fields, and what is said when they find nothing or make no sense.

import { address, amend, linkWith } from "../address.js";
import { withQuery } from "../api.js";
import { FormField } from "../parts/controls.js";
import { Empty, relabelled, sentence } from "../parts/notices.js";
import { useResource } from "../requests.js";
import { html, useState } from "../view.js";
import { FILTERS, commandLine, givenFilters } from "./filters.js";

const [IN_SIGHT, MOST_NAMES] = [5, 1000];
const NAMING = ["player", "opponent"];
const NEAREST = /did you mean --(player|opponent|file) (.+)\?$/i;

const way = (text, changes) => html`<a class="button" href=${linkWith(changes)}>${text}</a>`;
const withoutFilters = (tab) =>
  linkWith(Object.fromEntries([...Object.keys(FILTERS[tab]), "after"].map((name) => [name, null])));

/** A field writes to the address at each key, so links and downloads are never behind what it shows. */
export function FilterBar({ tab, query, job }) {
  const [unfolded, setUnfolded] = useState(false);
  // Finding the names takes a pass over the games, so it waits until one is being typed.
  const [typing, setTyping] = useState(false);
  const named = typing && withQuery("api/stats", { job, by: "player", sort: "-games", limit: MOST_NAMES });
  const names = useResource(named).previous?.records.flatMap(({ player }) => player ?? []) ?? [];
  function change(name, value) {
    if (NAMING.includes(name)) setTyping(true);
    amend({ [name]: value, after: null });
  }
  const given = givenFilters(tab, query);
  const all = Object.entries(FILTERS[tab]);
  // A field that a link or a chart has set stays in sight, also while it is being retyped.
  const [used] = useState(new Set());
  Object.keys(given).forEach((name) => used.add(name));
  const shown = all.filter(([name], at) => unfolded || at < IN_SIGHT || used.has(name));
  return html`
    <div class="card filters" role="search" aria-label="Filters">
      <div class="fields">
        ${shown.map(
          ([name, declared]) => html`
            <${FormField} key=${name} value=${query[name]}
              declared=${NAMING.includes(name) ? { ...declared, suggestions: names } : declared}
              onChange=${(value) => change(name, value)} />
          `,
        )}
      </div>
      <div class="row">
        ${
          all.length > IN_SIGHT &&
          html`
            <button class="small quiet" aria-expanded=${unfolded} onClick=${() => setUnfolded(!unfolded)}>
              ${unfolded ? "Fewer" : "More"} filters
            </button>
          `
        }
        ${
          Object.keys(given).length > 0 &&
          html`
            <a class="button small quiet" href=${withoutFilters(tab)}>Clear all</a>
          `
        }
      </div>
    </div>
  `;
}

export const isFiltered = (tab) => Object.keys(givenFilters(tab, address.get().query)).length > 0;

/** `notices` say which filter is at fault, and may end in the nearest name. */
export function NoMatch({ tab, notices = [] }) {
  const nearest = notices.flatMap((text) => {
    const [, name, value] = NEAREST.exec(text) ?? [];
    return name
      ? way(`Try “${value}”`, { [tab === "player" && name === "player" ? "name" : name]: value })
      : [];
  });
  const action = html`
    <div class="row">${nearest}<a class="button" href=${withoutFilters(tab)}>Clear the filters</a></div>
  `;
  return html`
    <${Empty} title="Nothing matches" action=${action}>
      ${notices.map((message) => sentence({ message })).join(" ") || "Loosen a filter, or start afresh."}
    <//>
  `;
}

/** For `Loaded`: a query that was refused for its filters or its link, in plain words and with a way on. */
export const refusedIn = (tab) => (error) => {
  const name = FILTERS[tab].to_move && error.field === "player" ? "to_move" : error.field;
  if (name === "after" || name === "sort") {
    const action = way("Go to the start", { after: null, sort: null, moves: null });
    return html`
      <${Empty} title="This link is damaged" action=${action}>It leads to no place in these results.<//>
    `;
  }
  if (!Object.hasOwn(FILTERS[tab], name)) return null;
  const { label } = FILTERS[tab][name];
  return html`
    <${Empty} title="A filter cannot be used" action=${way(`Clear “${label}”`, { [name]: null })}>
      ${sentence(relabelled(error, label))}
    <//>
  `;
};

export const Command = ({ name, parameters }) => html`
  <p class="command">The same on the command line: <code>${commandLine(name, parameters)}</code></p>
`;
