// The standings with their error bars, the crosstable, and each two players head to head.

import { withQuery } from "../api.js";
import { Crosstable } from "../charts/crosstable.js";
import { withInterval } from "../charts/intervals.js";
import { Empty, Loaded, Notes } from "../parts/notices.js";
import { column, columnsOf } from "../parts/table.js";
import { useResource } from "../requests.js";
import { FirstRows, Summary } from "../results/summary.js";
import { html, useState } from "../view.js";
import { fixed, percent, plural } from "../words.js";
import { Aliases } from "./aliases.js";
import { Pairs, linkedName, playerLink, tested } from "./pairs.js";

const MOST_CROSSED = 32;
const MOST_PAIRS = (MOST_CROSSED * (MOST_CROSSED - 1)) / 2;

const player = columnsOf("players");

// Ratings, and so ranks, compare only within a group.
export const rivalsOf = (row, players) => players.filter(({ group }) => group === row.group);
export const rankOf = (row, players) => rivalsOf(row, players).findIndex(({ elo }) => elo === row.elo) + 1;

/** The filters with the address's anchor, once that is typed to its end. */
export const anchored = (filters, { anchor }) => ({
  ...filters,
  anchor: /=.*\d/.test(anchor) ? anchor : null,
});

export const SCORES = [
  player("altair_score", { title: "As Altair", show: percent, needs: null }),
  player("ezio_score", { title: "As Ezio", show: percent, needs: null }),
  player("mistakes_per_game", { title: "Mistakes a game", show: (rate) => fixed(rate, 2) }),
  player("accuracy", { title: "Accuracy (estimate)", show: percent }),
];

const partOf = (resource, name) => ({
  ...resource,
  data: resource.data?.[name],
  previous: resource.previous?.[name],
});

export function Players({ query, filters, version: stored, empty }) {
  const [renamings, setRenamings] = useState(0);
  const version = `${stored} ${renamings}`;
  const parameters = anchored(filters, query);
  const both = useResource(withQuery("api/crosstable", { ...parameters, limit: MOST_PAIRS }), { version });
  const standings = partOf(both, "players");
  const players = (standings.data ?? standings.previous)?.records;
  const isCrowded = players?.length > MOST_CROSSED;
  // With a request of their own, the pairs outlast a refused anchor, and the standings a refused test.
  const withTest = tested(filters, query);
  const isApart = !isCrowded && Boolean(withTest.sprt || both.error);
  const ownUrl = isApart && withQuery("api/pairs", { ...withTest, limit: MOST_PAIRS });
  const apart = useResource(ownUrl, { version });
  const pairs = isApart ? apart : partOf(both, "pairs");
  const isEmpty = standings.data?.records.length === 0;
  const anyGame = useResource(isEmpty && withQuery("api/verdicts", { ...filters, limit: 1 }), { version });

  const draw = ({ records, notices }, games) => {
    if (games?.records.length === 0) return empty(games.notices);
    const table = html`<${FirstRows} label="Standings" columns=${columnsFor(records)} records=${records} />`;
    return html`<${Notes} notices=${notices} />${records.length ? table : NOBODY}`;
  };
  const names = players?.map((row) => row.player) ?? [];
  const anchor = {
    name: "anchor",
    label: "Anchor",
    placeholder: "name=1500",
    suggestions: names.slice(0, MOST_PAIRS).map((name) => `${name}=0`),
  };
  const crosstable = isCrowded
    ? html`
        <p class="more muted">It would not fit ${plural(names.length, "player")}. Choose one above to see their opponents.</p>
      `
    : html`
        <${Loaded} of=${pairs}>
          ${({ records }) => html`<${Crosstable} players=${players} pairs=${records} linkTo=${playerLink} />`}
        <//>
      `;
  return html`
    <${Summary} title="Standings" question="players" tab="players" parameters=${parameters} option=${anchor}
      of=${isEmpty ? [standings, anyGame] : standings}>
      ${draw}
    <//>
    ${names.length > 2 && !pairs.error && html`<section class="card flush"><h2>Crosstable</h2>${crosstable}</section>`}
    ${
      names.length > 1 &&
      !isCrowded &&
      html`<${Pairs} title="Head to head" tab="players" pairs=${pairs} parameters=${withTest}
        said=${standings.previous.notices} />`
    }
    <${Aliases} names=${names.slice(0, MOST_PAIRS)} onChange=${() => setRenamings((count) => count + 1)} />
  `;
}

const NOBODY = html`
  <${Empty} title="Nobody to rate">
    A game counts if it names two different players, in columns such
    as <code>black</code> and <code>white</code>. For other columns, set “Columns”
    to <code>altair_name=…</code> and <code>ezio_name=…</code> when you upload.
  <//>
`;

const columnsFor = (players) => (shown) => [
  column("Rank", (row) => rankOf(row, players), "rank lead"),
  player("player", linkedName),
  ...(players.at(-1).group > 1 ? [player("group")] : []),
  ...["games", "wins", "draws", "losses"].map((name) => player(name)),
  ...(shown.some((row) => row.forfeits) ? [player("forfeits")] : []),
  player("points", { show: (points) => fixed(points, 1) }),
  ...SCORES,
  ...withInterval(player("elo"), fixed, shown),
];
