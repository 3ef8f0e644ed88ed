// The results of a job, or of all jobs: a tab for each question, under one set of filters.

import { link } from "../address.js";
import { Empty, Notice } from "../parts/notices.js";
import { html, useLayoutEffect } from "../view.js";
import { isActive, number, plural } from "../words.js";
import { Explorer } from "./explorer.js";
import { namedField } from "./fields.js";
import { FilterBar, NoMatch, isFiltered } from "./filter-bar.js";
import { apiFilters, givenFilters } from "./filters.js";
import { Overview } from "./overview.js";
import { Player, Players } from "./players.js";
import { Records } from "./records.js";

const TABS = {
  verdicts: "Games",
  players: "Players",
  openings: "Openings",
  mistakes: "Mistakes",
  moves: "Best tiles",
  rejects: "Rejects",
};
const NONE = {
  verdicts: "There are no judged games.",
  mistakes: "Open a job and press Review to look for them.",
  moves: "Upload board states to have their best tiles found.",
  rejects: "No record was refused.",
};

function tabOf(query, job) {
  if (query.tab === "players" && query.name) return "player";
  if (Object.hasOwn(TABS, query.tab)) return query.tab;
  return ["verdicts", "moves", "rejects"].find((name) => job?.[name]) ?? "verdicts";
}

/** The filters that select the games in sight: a player's on their page, and a position's in the explorer. */
export function gameFilters(query, job) {
  const tab = tabOf(query, job);
  const filters = apiFilters("verdicts", givenFilters(tab, query));
  const field = tab === "openings" && namedField(query.field, filters);
  if (field) return { ...filters, ...field, through: query.moves?.replaceAll("-", " ") };
  return tab === "player" ? { ...filters, player: query.name } : filters;
}

/** Where the user last was among the results, for the way back from a game. */
export const lastResults = () => sessionStorage.getItem("results");

/** Without a `job` it is about all jobs. `version` changes whenever there may be new results. */
export function Results({ path, query, job, version }) {
  const tab = tabOf(query, job);
  const filters = { job: job?.job, ...apiFilters(tab, query) };
  const here = link(path, query);
  useLayoutEffect(() => sessionStorage.setItem("results", here), [here]);

  const tabLink = ([name, title]) => html`
    <a href=${link(path, { tab: name, ...givenFilters(name, query), field: query.field })}
      aria-current=${name === (tab === "player" ? "players" : tab) ? "page" : null}>
      ${title}${job?.[name] > 0 && html` <span class="count">${number(job[name])}</span>`}
    </a>
  `;
  const shared = { key: tab, query, filters, version, empty: html`<${Nothing} tab=${tab} job=${job} />` };
  let content = html`<${Records} ...${shared} kind=${tab} />`;
  if (tab === "players") content = html`<${Players} ...${shared} />`;
  if (tab === "player") content = html`<${Player} ...${shared} key=${query.name} />`;
  if (tab === "openings") content = html`<${Explorer} ...${shared} />`;
  return html`
    <nav class="tabs" aria-label="Results">${Object.entries(TABS).map(tabLink)}</nav>
    <${FilterBar} key="filters of ${tab}" tab=${tab} query=${query} job=${job?.job} />
    ${tab === "verdicts" && html`<${Overview} query=${query} filters=${filters} version=${version} />`}
    ${
      tab === "mistakes" &&
      job?.reviewed > 0 &&
      job.reviewed < job.verdicts &&
      html`<${Notice}>Only ${number(job.reviewed)} of the ${plural(job.verdicts, "game")} are reviewed.<//>`
    }
    ${content}
  `;
}

function Nothing({ tab, job }) {
  const kind = Object.hasOwn(NONE, tab) ? tab : "verdicts";
  if (isFiltered(tab) && job?.[kind] !== 0) return html`<${NoMatch} tab=${tab} />`;
  if (job && isActive(job))
    return html`<${Empty} title="Nothing yet">Results appear here as the work is done.<//>`;
  if (kind !== "mistakes" || !job)
    return html`<${Empty} title="No ${TABS[kind].toLowerCase()}">${NONE[kind]}<//>`;
  if (!job.reviewed)
    return html`<${Empty} title="Not reviewed yet">Press Review to have the engine look for mistakes.<//>`;
  return html`
    <${Empty} title="The review found no mistake">
      It looked at ${plural(job.reviewed, "game")}. A mistake is a move that is proven to worsen the outcome,
      which is rare above 4×4. There, “Lost at” under Games says from which move on a game was beyond saving.
    <//>
  `;
}
