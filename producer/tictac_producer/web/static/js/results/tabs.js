// The results of a job, or of all jobs: a tab for each question, under one set of filters.

import { link } from "../address.js";
import { Empty, Notice } from "../parts/notices.js";
import { Player } from "../players/profile.js";
import { Players } from "../players/standings.js";
import { html } from "../view.js";
import { isActive, number, plural } from "../words.js";
import { Accuracy } from "./accuracy.js";
import { Explorer } from "./explorer.js";
import { namedField } from "./fields.js";
import { FilterBar, NoMatch, isFiltered } from "./filter-bar.js";
import { apiFilters, givenFilters } from "./filters.js";
import { Games } from "./games.js";
import { Records } from "./records.js";

// Each with the kind of record that it is about.
const TABS = {
  verdicts: { title: "Games", kind: "verdicts" },
  players: { title: "Players", kind: "verdicts" },
  openings: { title: "Openings", kind: "verdicts" },
  mistakes: { title: "Mistakes", kind: "verdicts" },
  moves: { title: "Best tiles", kind: "moves" },
  accuracy: { title: "Accuracy", kind: "moves" },
  rejects: { title: "Rejects", kind: "rejects" },
};
const VIEWS = { verdicts: Games, players: Players, player: Player, openings: Explorer, accuracy: Accuracy };
const NONE = {
  verdicts: "There are no judged games.",
  mistakes: "A review of a job looks for them.",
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

/** Without a `job` it is about all jobs. `version` changes whenever there may be new results. */
export function Results({ path, query, job, version }) {
  const tab = tabOf(query, job);
  const filters = { job: job?.job, ...apiFilters(tab, query) };

  // A player's page and the filter by that player are one choice, which follows the user from tab to tab.
  const player = tab === "player" ? query.name : query.player?.trim();
  const queryFor = (name) => ({
    tab: name,
    ...givenFilters(name, { ...query, player }),
    ...(name === "players" && player && !["players", "player"].includes(tab) && { name: player }),
    ...(name === "players" && tab !== "players" && { player: null }),
    field: query.field,
  });
  const current = tab === "player" ? "players" : tab;
  const offered = Object.entries(TABS).filter(
    ([name, { kind }]) => !job || job[kind] > 0 || name === current,
  );
  const tabLink = ([name, { title }]) => html`
    <a href=${link(path, queryFor(name))} aria-current=${name === current ? "page" : null}>
      ${title}${job?.[name] > 0 && html` <span class="count">${number(job[name])}</span>`}
    </a>
  `;
  const empty = (notices) => html`<${Nothing} tab=${current} job=${job} notices=${notices} />`;
  const View = VIEWS[tab] ?? Records;
  return html`
    <nav class="tabs" aria-label="Results">${offered.map(tabLink)}</nav>
    <${FilterBar} key="filters of ${tab}" tab=${tab} query=${query} job=${job?.job} />
    ${
      tab === "mistakes" &&
      job?.reviewed > 0 &&
      job.reviewed < job.verdicts &&
      html`<${Notice}>Only ${number(job.reviewed)} of the ${plural(job.verdicts, "game")} are reviewed.<//>`
    }
    <${View} key="${tab} ${query.name}" kind=${tab} ...${{ query, filters, version, empty }} />
  `;
}

function Nothing({ tab, job, notices }) {
  const kind = Object.hasOwn(NONE, tab) ? tab : TABS[tab].kind;
  if (isFiltered(tab) && job?.[kind] !== 0) return html`<${NoMatch} tab=${tab} notices=${notices} />`;
  if (job && isActive(job))
    return html`<${Empty} title="Nothing yet">Results appear here as the work is done.<//>`;
  if (kind !== "mistakes" || !job)
    return html`<${Empty} title="No ${TABS[kind].title.toLowerCase()}">${NONE[kind]}<//>`;
  if (!job.reviewed)
    return html`<${Empty} title="Not reviewed yet">A review has the engine look for mistakes.<//>`;
  return html`
    <${Empty} title="The review found no mistake">
      It looked at ${plural(job.reviewed, "game")}. It counts only what it can prove, and on large fields a deeper
      review may prove more.
    <//>
  `;
}
