// Each player's points against each other one.

import { html } from "../view.js";
import { fixed, number } from "../words.js";

/** `players` are the standings, and `pairs` their meetings. `linkTo(name, opponent)` leads to games. */
export function Crosstable({ players, pairs, linkTo }) {
  const meetings = new Map(
    pairs.flatMap(({ player, opponent, ...results }) => [
      [JSON.stringify([player, opponent]), results],
      [JSON.stringify([opponent, player]), { ...results, wins: results.losses, losses: results.wins }],
    ]),
  );

  function cell(player, opponent) {
    const met = meetings.get(JSON.stringify([player, opponent]));
    if (!met) return html`<td data-self=${player === opponent || null} />`;
    const points = met.wins + met.draws / 2;
    const lead = (2 * points) / met.games - 1;
    const results = `${number(met.wins)} won, ${number(met.draws)} drawn, ${number(met.losses)} lost`;
    const title = `${player} against ${opponent}: ${results}`;
    return html`
      <td title=${title} data-ahead=${lead > 0} style=${{ "--heat": Math.abs(lead) }}>
        <a href=${linkTo(player, opponent)}>
          ${fixed(points, points % 1 ? 1 : 0)}<small>/${number(met.games)}</small>
        </a>
      </td>
    `;
  }

  const row = ({ player }, at) => html`
    <tr>
      <th scope="row"><span class="muted">${at + 1}</span> <a href=${linkTo(player)}>${player}</a></th>
      ${players.map((other) => cell(player, other.player))}
    </tr>
  `;
  return html`
    <div class="scroller" tabindex="0" role="group" aria-label="Crosstable, which scrolls sideways">
      <table class="crosstable" aria-label="Crosstable">
        <thead>
          <tr>
            <th scope="col">Points of games</th>
            ${players.map(
              ({ player }, at) => html`
                <th scope="col"><abbr title=${player}>${at + 1}</abbr></th>
              `,
            )}
          </tr>
        </thead>
        <tbody>${players.map(row)}</tbody>
      </table>
    </div>
  `;
}
