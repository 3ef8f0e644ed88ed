// The standings with their error bars, the crosstable, and one player's score and games.

import { linkWith, wholeNumber } from "../address.js";
import { downloadLink, withQuery } from "../api.js";
import { Crosstable } from "../charts/crosstable.js";
import { ratingColumns } from "../charts/ratings.js";
import { Facts, Trail } from "../parts/controls.js";
import { Empty, Loaded, Notes } from "../parts/notices.js";
import { Table, column } from "../parts/table.js";
import { useResource } from "../requests.js";
import { html } from "../view.js";
import { fixed, number, percent, plural } from "../words.js";
import { Command, NoMatch, refusedIn } from "./filter-bar.js";
import { Records } from "./records.js";

const [FIRST_ROWS, MOST_CROSSED] = [50, 32];

const playerLink = (name, opponent = null) =>
  linkWith({ name, opponent, player: null, after: null, sort: null, rows: null });
const nameColumn = (title, field) =>
  column(title, (row) => html`<a href=${playerLink(row[field])}>${row[field]}</a>`, "name lead player");
// Ratings, and so ranks, compare only within a group.
const rivalsOf = (row, players) => players.filter(({ group }) => group === row.group);
const rankOf = (row, players) => rivalsOf(row, players).findIndex(({ elo }) => elo === row.elo) + 1;
const share = (value) => (value === null ? null : percent(value));
const RESULTS = ["Games", "Wins", "Draws", "Losses"].map((title) =>
  column(title, (row) => number(row[title.toLowerCase()]), "number"),
);

const useStandings = (filters, version) => useResource(withQuery("api/players", filters), { version });
const rowsIn = (query) => wholeNumber(query.rows, 1, Infinity, FIRST_ROWS);

export function Players({ query, filters, version, empty }) {
  const [standings, rows] = [useStandings(filters, version), rowsIn(query)];
  const isEmpty = standings.data?.records.length === 0;
  const anyGame = useResource(isEmpty && withQuery("api/verdicts", { ...filters, limit: 1 }), { version });

  const draw = ({ records, notices }) => {
    if (records.length) return html`<${Standings} players=${records} notices=${notices} rows=${rows} />`;
    if (!anyGame.data.records.length) return empty;
    return html`
      <${Notes} notices=${notices} />
      <${Empty} title="Nobody to rate">
        A game counts if it names two different players, in columns such
        as <code>black</code> and <code>white</code>. For other columns, set “Columns”
        to <code>altair_name=…</code> and <code>ezio_name=…</code> when you upload.
      <//>
    `;
  };
  return html`
    <section class="card flush">
      <h2>Standings</h2>
      <${Loaded} of=${isEmpty ? [standings, anyGame] : standings} failed=${refusedIn("players")}>
        ${draw}
      <//>
      <${Footer} name="players" filters=${filters} />
    </section>
    ${
      standings.data?.records.length > 1 &&
      html`
        <${HeadToHead} players=${standings.data.records} filters=${filters} version=${version} />
      `
    }
  `;
}

function Standings({ players, notices, rows }) {
  const columns = [
    column("Rank", (row) => rankOf(row, players), "rank lead"),
    nameColumn("Player", "player"),
    ...(players.at(-1).group > 1 ? [column("Group", (row) => row.group, "number")] : []),
    ...RESULTS,
    column("Points", (row) => fixed(row.points, 1), "number"),
    column("As Altair", (row) => share(row.altair_score), "number"),
    column("As Ezio", (row) => share(row.ezio_score), "number"),
    column(
      "Mistakes a game",
      ({ mistakes_per_game: rate }) => (rate === null ? null : fixed(rate, 2)),
      "number",
      "mistakes_per_game",
    ),
    ...ratingColumns("Elo", players.slice(0, rows)),
  ];
  return html`
    <${Notes} notices=${notices} />
    <${FirstRows} label="Standings" columns=${columns} records=${players} rows=${rows} />
  `;
}

function FirstRows({ rows, records, ...table }) {
  return html`
    <${Table} ...${table} records=${records.slice(0, rows)} />
    ${
      records.length > rows &&
      html`
        <p class="more">
          <a href=${linkWith({ rows: 4 * rows })}>Show more of the ${plural(records.length, "player")}</a>
        </p>
      `
    }
  `;
}

function HeadToHead({ players, filters, version }) {
  const few = players.length <= MOST_CROSSED;
  const pairs = useResource(few && withQuery("api/pairs", filters), { version });
  return html`
    <section class="card flush">
      <h2>Crosstable</h2>
      ${
        few
          ? html`
              <${Loaded} of=${pairs}>
                ${({ records }) => html`
                  <${Crosstable} players=${players} pairs=${records} linkTo=${playerLink} />
                `}
              <//>
            `
          : html`
              <p class="more muted">
                It would not fit ${plural(players.length, "player")}. Choose one above to see their opponents.
              </p>
            `
      }
      <${Footer} name="pairs" filters=${filters} />
    </section>
  `;
}

/** The rating is that of the standings, which rests on everybody's games. */
export function Player({ query, filters, version }) {
  const [name, rows] = [query.name, rowsIn(query)];
  const standings = useStandings({ ...filters, opponent: null }, version);
  const own = { ...filters, player: name };
  const pairs = useResource(withQuery("api/pairs", own), { version });

  const score = ({ records }) => {
    const row = records.find(({ player }) => player === name);
    if (!row) return html`<p class="muted">No game of this player counts here.</p>`;
    const facts = [
      ["Rank", `${number(rankOf(row, records))} of ${number(rivalsOf(row, records).length)}`],
      ["Elo", `${fixed(row.elo)} (${fixed(row.elo_low)} to ${fixed(row.elo_high)})`],
      ["Points", `${fixed(row.points, 1)} of ${number(row.games)}`],
      ["Wins, draws, losses", [row.wins, row.draws, row.losses].map(number).join(" – ")],
      ["As Altair", share(row.altair_score)],
      ["As Ezio", share(row.ezio_score)],
      ["Mistakes a game", row.mistakes_per_game === null ? null : mistakesLink(name, row.mistakes_per_game)],
    ];
    return html`<${Facts} pairs=${facts} />`;
  };
  const opponents = ({ records }) => {
    const columns = [
      column("Player", (row) => row.player, "name lead"),
      column(
        "Opponent",
        ({ opponent }) =>
          html`<span class="muted">against</span> <a href=${playerLink(opponent)}>${opponent}</a>`,
        "name lead player",
      ),
      ...RESULTS,
      column(
        "Player is stronger",
        ({ los }) => `${los > 0.995 ? ">99%" : los < 0.005 ? "<1%" : percent(los)} likely`,
        "number",
      ),
      ...ratingColumns("Player’s Elo lead", records.slice(0, rows)),
    ];
    return (
      records.length > 0 &&
      html`<${FirstRows} label="Opponents" columns=${columns} records=${records} rows=${rows} />`
    );
  };
  return html`
    <section class="card panel profile">
      <div>
        <${Trail} steps=${[[playerLink(null), "Standings"]]} label="Players" />
        <h2 class="headline">${name}</h2>
      </div>
      <${Loaded} of=${standings} failed=${refusedIn("players")}>${score}<//>
    </section>
    <section class="card flush">
      <h2>Results against each opponent</h2>
      <${Loaded} of=${pairs} failed=${() => null}>${opponents}<//>
      <${Footer} name="pairs" filters=${own} />
    </section>
    <${Records} kind="verdicts" tab="player" title="Games" filters=${own} version=${version}
      empty=${html`<${NoMatch} tab="player" />`} />
  `;
}

function mistakesLink(player, rate) {
  const href = linkWith({ tab: "mistakes", player, opponent: null, name: null, after: null, sort: null });
  return html`<a href=${href}>${fixed(rate, 2)}</a>`;
}

const Footer = ({ name, filters }) => html`
  <footer class="row">
    <a class="button small" download="" href=${downloadLink(`api/${name}`, { ...filters, format: "csv" })}
      aria-label="CSV of ${name}">
      ↓ CSV
    </a>
    <${Command} name=${name} parameters=${filters} />
  </footer>
`;
