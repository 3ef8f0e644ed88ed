// One player's score, opponents and games.

import { linkWith } from "../address.js";
import { withQuery } from "../api.js";
import { Facts, Trail } from "../parts/controls.js";
import { Loaded, Notes } from "../parts/notices.js";
import { useResource } from "../requests.js";
import { NoMatch, refusedIn } from "../results/filter-bar.js";
import { Records } from "../results/records.js";
import { html } from "../view.js";
import { fixed, number } from "../words.js";
import { Pairs, playerLink, results, tested } from "./pairs.js";
import { SCORES, anchored, rankOf, rivalsOf } from "./standings.js";

/** The rating is that of the standings, which rests on everybody's games. */
export function Player({ query, filters, version }) {
  const { name } = query;
  const everybody = anchored({ ...filters, opponent: null, result: null }, query);
  const standings = useResource(withQuery("api/players", everybody), { version });
  const own = { ...filters, player: name };
  const pairs = useResource(withQuery("api/pairs", tested(own, query)), { version });

  const score = ({ records, notices }) => {
    const row = records.find(({ player }) => player === name);
    if (!row)
      return html`<p class="muted">No game of this player counts here.</p><${Notes} notices=${notices} />`;
    const facts = [
      ["Rank", `${number(rankOf(row, records))} of ${number(rivalsOf(row, records).length)}`],
      ["Elo", `${fixed(row.elo)} (${fixed(row.elo_low)} to ${fixed(row.elo_high)})`],
      ["Points", `${fixed(row.points, 1)} of ${number(row.games)}`],
      ["Wins, draws, losses", results(row)],
      ["Forfeits", row.forfeits ? number(row.forfeits) : null],
      ...SCORES.map(({ title, cell }) => [title, cell(row)]),
    ];
    const mistakes = linkWith({ tab: "mistakes", player: name, name: null, after: null, sort: null });
    return html`
      <${Facts} pairs=${facts} />
      ${row.mistakes_per_game > 0 && html`<p><a href=${mistakes}>See these mistakes</a></p>`}
      <${Notes} notices=${notices} />
    `;
  };
  return html`
    <section class="card panel profile">
      <div>
        <${Trail} steps=${[[playerLink(null), "Standings"]]} label="Players" />
        <h2 class="headline">${name}</h2>
      </div>
      <${Loaded} of=${standings} failed=${refusedIn("player")}>${score}<//>
    </section>
    <${Pairs} title="Opponents" tab="player" pairs=${pairs} parameters=${tested(own, query)}
      said=${standings.previous?.notices} />
    <${Records} kind="verdicts" tab="player" title="Games" filters=${own} version=${version}
      empty=${(notices) => html`<${NoMatch} tab="player" notices=${notices} />`} />
  `;
}
