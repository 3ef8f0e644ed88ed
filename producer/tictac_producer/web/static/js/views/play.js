// A board on which to play the engine. The address holds the moves, and the server applies the rules to them.

import { amend, go, link, linkWith, listed } from "../address.js";
import { SIZES, VARIANTS } from "../declared.js";
import { Settings, readSettings } from "../play/settings.js";
import { Board, GRADES_KEY, gradeNotes, tilesAfter } from "../parts/board.js";
import { Button, FormField } from "../parts/controls.js";
import { DeadEnd, Failure, Loading, Title } from "../parts/notices.js";
import { outages, useResource } from "../requests.js";
import { html, useLayoutEffect, useRef, useState } from "../view.js";
import { place, playerOf } from "../words.js";

const SPENT = 10; // what a tile is multiplied by once it has scored
const OUTCOMES = { label: "Show each tile’s outcome", check: true };
const FORECASTS = {
  win: "The engine has proved that it wins from here.",
  draw: "With best play from both sides, this is a draw.",
  loss: "You can force a win from here.",
};

export function Play({ query }) {
  const [settings, impossible] = readSettings(query);
  const { size, k, rules, variant } = settings;
  const moves = listed(query.moves).map(Number);
  let damage = impossible.length > 0 && `it has an impossible value for “${impossible[0]}”`;
  damage ||= !moves.every(Number.isSafeInteger) && "its moves are not all numbers";
  const position = useResource(!damage && "api/replay", { body: { size, k, rules, variant, moves } });

  // Clicks may outrun the server. One that turns out to have come after the end of the game is taken back.
  const clicked = useRef(null);
  const setMoves = (sectors) => amend({ moves: (clicked.current = sectors.join("-")) });
  const isOverrun = position.error?.code === "too_many_moves" && clicked.current === query.moves;
  useLayoutEffect(() => void (isOverrun && setMoves(moves.slice(0, -1))), [position.error]);
  damage ||= !isOverrun && position.error?.field === "moves" && position.error.message;

  if (damage)
    return html`
      <${DeadEnd} ways=${[[link("/play", settings), "Start a new game"]]}>This link is damaged: ${damage}.<//>
    `;
  return html`
    <header>
      <${Title}>Play the engine<//>
      <p class="muted">The address follows the game, so you can share any position.</p>
    </header>
    <${Stage} ...${{ settings, moves, setMoves }} position=${isOverrun ? {} : position}
      outcomes=${query.outcomes} />
  `;
}

function Stage({ settings, moves, setMoves, position, outcomes }) {
  const { size, k, rules, variant, you, strategy } = settings;
  const state = position.data;
  const turn = playerOf(moves.length + 1);
  const open = state?.status === "move";
  const isYourTurn = you === "both" || you === turn;
  const [yours, engines] = [open && isYourTurn, open && !isYourTurn];
  const key = JSON.stringify([settings, moves]);

  const question = open && { board: state.board, player: turn, k, rules, variant };
  const [hintAt, setHintAt] = useState(null);
  const reply = useResource(engines && "api/best-move", { body: { ...question, strategy } });
  const hint = useResource(yours && hintAt === key && "api/best-move", { body: question });
  const grades = useResource(yours && outcomes && "api/best-move", { body: { ...question, all: true } });

  const [forecast, setForecast] = useState({});
  useLayoutEffect(() => {
    if (!reply.data) return;
    const next = [...moves, reply.data.sector];
    setForecast({ key: JSON.stringify([settings, next]), text: FORECASTS[reply.data.outcome] });
    setMoves(next);
  }, [reply.data]);

  // Moves are drawn before the server has answered, with those of its last lines that still stand.
  const lines = ((state ?? position.previous)?.lines ?? []).filter(({ sectors }) =>
    sectors.every((each) => moves.includes(each)),
  );
  const tiles = tilesAfter(size, moves);
  if (rules === "score")
    new Set(lines.flatMap((line) => line.sectors)).forEach((sector) => (tiles[sector - 1] *= SPENT));
  const forbidden = open && turn === "X" ? state.forbidden_sectors : [];
  const notes = {
    ...(grades.data && gradeNotes(grades.data)),
    ...Object.fromEntries(
      forbidden.map((sector, at) => [
        sector,
        { kind: "forbidden", text: "!", says: `a forbidden ${state.fouls[at]}` },
      ]),
    ),
    [moves.at(-1)]: { kind: "last" },
    [hint.data?.sector]: { kind: "best", text: "★" },
  };

  const lastOwn = moves.findLastIndex((_, at) => you === "both" || playerOf(at + 1) === you);
  const faulty = [position, reply, hint, grades].find((each) => each.error);
  const holdUp = outages.use().length ? "Waiting for the server…" : faulty && "The game is held up";
  const detail = hint.data
    ? `Try ${place(hint.data.sector, size)}.`
    : open && forecast.key === key && forecast.text;
  const searching = yours && !faulty && ((hintAt === key && !hint.data) || (outcomes && !grades.data));
  return html`
    <div class="stage">
      <${Board} size=${size} tiles=${tiles} lines=${lines} notes=${notes} open=${isYourTurn && (open || !state)}
        onPick=${(sector) => setMoves([...moves, sector])} />
      <div class="card panel">
        <div class="standing" role="status">
          <h2 class="headline" data-passing=${!state || null}>
            ${headline(state, you, turn, holdUp)}
          </h2>
          <p class="muted">${standing(state ?? position.previous, settings)} ${detail}</p>
          ${searching && html`<${Loading}>Searching…<//>`}
        </div>
        <${Failure} ...${faulty} />
        <div class="row">
          <${Button} class="primary" onClick=${() => go(linkWith({ moves: null }))}>New game<//>
          <${Button} enabled=${lastOwn >= 0} onClick=${() => setMoves(moves.slice(0, lastOwn))}>Take back<//>
          <${Button} enabled=${yours} onClick=${hint.error ? hint.again : () => setHintAt(key)}>Hint<//>
        </div>
        <${FormField} declared=${{ ...OUTCOMES, hint: outcomes && GRADES_KEY }} value=${outcomes}
          onChange=${(value) => amend({ outcomes: value })} />
        <${Settings} settings=${settings} outcomes=${outcomes} open=${open}
          inProgress=${lastOwn >= 0 && (open || !state)} />
      </div>
    </div>
  `;
}

/** `holdUp` is why the server's answer does not come, if there is a reason. */
function headline(state, you, turn, holdUp) {
  if (!state) return holdUp ?? "Loading…";
  if (state.status === "draw") return "Draw";
  if (state.status === "game_over") {
    const winner =
      you === "both" ? `${state.winner} wins` : state.winner === you ? "you win" : "the engine wins";
    return `Game Over: ${winner}`;
  }
  if (you === "both") return `${turn} to move`;
  return turn === you ? "Your move" : (holdUp ?? "The engine is thinking…");
}

function standing(state, { size, rules, k, variant, you }) {
  const role = you === "both" ? "" : `You are ${you}. `;
  if (state?.forbidden) return `${role}X’s last move is a forbidden ${state.forbidden}.`;
  if (rules === "score" && size === SIZES[0]) return `${role}The first line scores, and ends the game.`;
  if (rules === "score")
    return `${role}Any three in a line score: X has ${state?.x_points ?? 0}, and O has ${state?.o_points ?? 0}.`;
  const marks = state?.forbidden_sectors.length ? " Those tiles are marked with “!”." : "";
  return role + VARIANTS[variant].goal.replace("{k}", k) + marks;
}
