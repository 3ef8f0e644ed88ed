// The opening explorer: a position, what was played next in it, and the games that got there.

import { go, linkWith, listed, playLink } from "../address.js";
import { withQuery } from "../api.js";
import { Legend, ResultBar } from "../charts/shares.js";
import { Board, tilesAfter } from "../parts/board.js";
import { Button, Side } from "../parts/controls.js";
import { Empty, Loaded } from "../parts/notices.js";
import { Table, column } from "../parts/table.js";
import { useResource } from "../requests.js";
import { html } from "../view.js";
import { capital, fieldName, number, percent, place, plural, shortPlace, sideOf } from "../words.js";
import { SHORT_GAME_COLUMNS } from "./columns.js";
import { FIELD, FieldPicker, fieldKey, namedField } from "./fields.js";
import { Command, refusedIn } from "./filter-bar.js";
import { Records } from "./records.js";

const LARGEST_WITH_SIGN = 9; // on a larger field a tile has no room for %

const FEWEST_TRANSPOSED = 3; // moves, that can be played in another order

const noGame = () => html`<${Empty} title="No game gets here">Take a move back, or loosen a filter.<//>`;

export function Explorer({ query, filters, version, empty }) {
  const named = namedField(query.field, filters);
  // The first game's field is known at once, however many games there are.
  const first = useResource(!named && withQuery("api/verdicts", { ...filters, limit: 1 }), { version });
  const game = (first.data ?? (first.error ? null : first.previous))?.records[0];
  const field = named ?? (game && { size: game.size, k: game.k, variant: game.variant });
  const counted = useResource(field && withQuery("api/stats", { ...filters, by: FIELD }), { version });
  const fields = counted.data?.records ?? [];
  if (!field)
    return html`
      <div class="card"><${Loaded} of=${first} failed=${refusedIn("openings")}>${({ notices }) => empty(notices)}<//></div>
    `;

  // Moves on one field mean nothing on another, to which a filter may have led.
  const moves = listed(named || !query.field ? query.moves : "").map(Number);
  return html`<${Position} ...${{ field, fields, moves, version }} filters=${{ ...filters, ...field }} />`;
}

function Position({ field, fields, moves, filters, version }) {
  const { size } = field;
  const position = moves.length ? moves.join(" ") : null;
  const next = useResource(withQuery("api/openings", { ...filters, after: position }), { version });
  const linkTo = (sectors) => linkWith({ field: fieldKey(field), moves: sectors.join("-"), after: null });
  const replayed = useResource("api/replay", { body: { ...field, moves } });
  if (replayed.error?.status === 422)
    return html`<div class="card">${refusedIn("openings")({ field: "after" })}</div>`;
  const { status = "move", winner, lines } = replayed.data ?? {};
  const headline = {
    move: html`<${Side} word=${sideOf(moves.length + 1)} /> to move`,
    draw: html`<${Side} word="Stale" />`,
    game_over: html`<${Side} word=${winner === "X" ? "Altair" : "Ezio"} /> has won`,
  }[status];

  const rows = next.data?.records ?? [];
  const games = rows.reduce((sum, row) => sum + row.games, 0);
  const notes = Object.fromEntries(
    rows.map((row) => {
      const share = percent(row.games / games);
      const text = size > LARGEST_WITH_SIGN ? share.replace("%", "") : share;
      return [
        row.sector,
        {
          kind: "played",
          text,
          heat: row.games / rows[0].games,
          says: `played in ${plural(row.games, "game")}, ${share}`,
        },
      ];
    }),
  );
  notes[moves.at(-1)] = { kind: "last" };

  const columns = [
    column(
      "Move",
      ({ sector }) =>
        html`
          <a href=${linkTo([...moves, sector])} aria-label="Play ${place(sector, size)}">
            ${shortPlace(sector, size)}
          </a>
        `,
    ),
    column("Games", (row) => number(row.games), "number"),
    column(
      `Proven for ${sideOf(moves.length + 1)}`,
      (row) => row.outcome && capital(row.outcome),
      null,
      "outcome",
    ),
    column("Results", (row) => html`<${ResultBar} row=${row} />`, "wide lead"),
  ];
  const alsoReached = [
    moves.length >= FEWEST_TRANSPOSED && "by the same moves in another order",
    moves.length > 0 && filters.symmetric && "rotated or mirrored",
  ]
    .filter(Boolean)
    .join(", or ");
  const draw = ({ records }) =>
    records.length
      ? html`
          <p class="muted">
            ${plural(games, "game")} went on from here. The tiles show their shares, in percent.
            ${alsoReached && ` Games that got here ${alsoReached} count too, so there may be more than one move ago.`}
          </p>
          <${Table} label="Next moves" columns=${columns} records=${records} />
          <${Legend} rows=${records} />
        `
      : html`<p class="muted">No game goes on from this position.</p>`;
  const step = (sector, at) => html`
    <a href=${linkTo(moves.slice(0, at + 1))} data-tone=${sideOf(at + 1).toLowerCase()}
      aria-label="Move ${at + 1}: ${place(sector, size)}">
      ${shortPlace(sector, size)}
    </a>
  `;
  return html`
    <div class="stage">
      <${Board} size=${size} tiles=${tilesAfter(size, moves)} notes=${notes} lines=${lines}
        open=${status === "move"} onPick=${(sector) => go(linkTo([...moves, sector]))} />
      <div class="card panel explorer">
        <div class="row spread">
          <div>
            <h2 class="headline">${headline}</h2>
            <p class="muted">On ${fieldName(field)}</p>
          </div>
          <${FieldPicker} field=${field} fields=${fields} />
        </div>
        <div class="row">
          <${Button} class="small" enabled=${moves.length > 0} onClick=${() => go(linkTo([]))}>Start<//>
          <${Button} class="small" enabled=${moves.length > 0}
            onClick=${() => go(linkTo(moves.slice(0, -1)))}>
            Take back
          <//>
          <a class="button small" href=${playLink(field, moves)}>Play from here</a>
        </div>
        ${moves.length > 0 && html`<nav class="chips" aria-label="Moves so far">${moves.map(step)}</nav>`}
        <${Loaded} of=${next} failed=${refusedIn("openings")}>${draw}<//>
        <${Command} name="openings" parameters=${{ ...filters, after: position }} />
      </div>
    </div>
    ${
      !next.error &&
      html`
        <${Records} kind="verdicts" tab="openings" title="Games that reach this position" empty=${noGame}
          columns=${SHORT_GAME_COLUMNS} filters=${{ ...filters, through: position }} version=${version}
          move=${moves.length || null} />
      `
    }
  `;
}
