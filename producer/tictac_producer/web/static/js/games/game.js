// A stored game, move by move, with its review.

import { amend, playLink, wholeNumber } from "../address.js";
import { Swing } from "../charts/swing.js";
import { Board, rowsOf, tilesAfter } from "../parts/board.js";
import { Button, Facts, Side } from "../parts/controls.js";
import { Failure, Loading } from "../parts/notices.js";
import { Stepper } from "../parts/stepper.js";
import { useAction, useResource } from "../requests.js";
import { startReview } from "../results/job-heading.js";
import { useMayChange } from "../session.js";
import { html, useRef } from "../view.js";
import {
  capital,
  isActive,
  percent,
  place,
  playerOf,
  plural,
  shortPlace,
  sideOf,
  spelled,
} from "../words.js";
import { comment, resultOf, reviewSummary, slipsOf } from "./story.js";

/** `job` is its job, once that is known. `onReview` is called when a review of the game is queued. */
export function Game({ game, query, job, onReview }) {
  const { size, k, variant, lost_at: lostAt } = game;
  const end = game.decided_at ?? game.length;
  const move = wholeNumber(query.move, 0, end, end);
  const played = game.moves.slice(0, move);
  const slips = slipsOf(game);
  const slip = slips.get(move);
  const step = (to) => amend({ move: to, win: null });
  // In a small window the review lies below the fold, and what it shows would be out of sight.
  const panel = useRef(null);
  function show(to, win) {
    amend({ move: to, win });
    panel.current.previousElementSibling.scrollIntoView({ block: "nearest" });
  }

  // On small fields a review keeps no continuation, as the engine has it at once.
  const lost = lostAt &&
    lostAt < end && { board: rowsOf(size, tilesAfter(size, game.moves.slice(0, lostAt))), k, variant };
  const searched = useResource(lost && !game.continuation && "api/best-move", { body: lost }).data;
  const continuation = game.continuation ?? (searched?.outcome === "win" ? searched.continuation : null);
  const winShown = Boolean(query.win && continuation) && move === lostAt;

  const notes = { [played.at(-1)]: { kind: slip ? "mistake" : "last" } };
  if (winShown)
    continuation.forEach(
      (sector, at) =>
        (notes[sector] = { kind: "expected", text: at + 1, says: `move ${at + 1} of the forced win` }),
    );
  else if (slip?.better) notes[slip.better] = { kind: "best", text: "★" };
  const result = resultOf(game);
  const winner = { Altair: game.altair_name, Ezio: game.ezio_name }[result.side];
  const isOpen = move < end || game.verdict === "Unfinished";
  const isWon = move === game.decided_at && !game.forbidden;

  const chip = (sector, at) => html`
    <button data-tone=${sideOf(at + 1).toLowerCase()} data-flawed=${slips.has(at + 1) || null} tabindex="-1"
      aria-current=${at + 1 === move ? "step" : null} onClick=${() => show(at + 1)} data-book=${at < game.book || null}
      aria-label="Move ${at + 1}: ${sideOf(at + 1)} takes ${place(sector, size)}">
      ${shortPlace(sector, size)}
    </button>
  `;
  const slipButton = ([at, { title }]) =>
    html`<button class="small" onClick=${() => show(at)}>Move ${at}: ${title.toLowerCase()}</button>`;
  const accuracy = (side, share) => [`${side}’s accuracy (estimate)`, share == null ? null : percent(share)];
  const facts = [
    accuracy("Altair", game.altair_accuracy),
    accuracy("Ezio", game.ezio_accuracy),
    ["Ending", game.termination && capital(game.termination)],
    ["Set opening", game.book ? plural(game.book, "move") : null],
    ["The record claims", game.claimed === result.side ? null : game.claimed],
    ...Object.entries(game.tags ?? {}),
  ];
  const review = html`
    <${Swings} game=${game} end=${end} move=${move} onStep=${show} />
    <p>${reviewSummary(game)}</p>
    <div class="row">
      ${[...slips].map(slipButton)}
      ${
        continuation &&
        html`
          <button class="small" aria-pressed=${winShown}
            onClick=${() => show(lostAt, !winShown)}>
            Show the forced win
          </button>
        `
      }
    </div>
  `;
  return html`
    <${Board} size=${size} tiles=${tilesAfter(size, winShown ? [...played, ...continuation] : played)}
      notes=${notes}
      lines=${isWon ? [{ player: playerOf(move), sectors: game.winning_line }] : []} />
    <div class="card panel" ref=${panel}>
      <h2 class="headline">
        <${Side} word=${result.side}>${winner}<//>${result.rest}
      </h2>
      <p class="commentary" role="status">
        ${
          winShown
            ? `After move ${lostAt}, ${sideOf(lostAt + 1)} wins by force: ${spelled(continuation, size)}.`
            : comment(game, move, slip)
        }
      </p>
      <${Stepper} move=${move} end=${end} onStep=${step} />
      <div class="chips" role="group" aria-label="Moves">${game.moves.slice(0, end).map(chip)}</div>
      ${
        end < game.length &&
        html`
          <p class="muted">The record goes on for ${plural(game.length - end, "move")} after the win.</p>
        `
      }
      <section class="panel review" aria-label="Review">
        ${game.outcomes ? review : html`<${Unreviewed} game=${game} job=${job} onReview=${onReview} />`}
      </section>
      ${isOpen && html`<a class="button" href=${playLink(game, played)}>Play on from here</a>`}
      <${Facts} pairs=${facts} />
    </div>
  `;
}

/** Where the review left positions unproven, the engine estimates them. */
function Swings({ game: { size, k, variant, moves, outcomes }, end, move, onStep }) {
  const open = outcomes.includes(null);
  const { data, error } = useResource(open && "api/estimates", {
    body: { size, k, variant, moves: moves.slice(0, end) },
  });
  return html`
    <${Swing} outcomes=${outcomes} estimates=${data?.estimates} move=${move} onStep=${onStep} />
    ${open && !data && !error && html`<${Loading}>Estimating each position…<//>`}
    <${Failure} error=${error} />
  `;
}

function Unreviewed({ game: { file, game }, job, onReview }) {
  const [mayReview, reviewing] = [useMayChange(job) && job, job && isActive(job)];
  const action = useAction();
  const start = () => action.run(() => startReview(job.job, { file, game }).then(onReview));
  return html`
    <div class="row spread">
      <p class="muted">This game is not reviewed${reviewing ? " yet. Its job is at work…" : "."}</p>
      ${
        mayReview &&
        html`<${Button} class="small" enabled=${!reviewing && !action.busy} onClick=${start}>Review this game<//>`
      }
    </div>
    <${Failure} ...${action} />
  `;
}
