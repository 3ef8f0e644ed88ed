// A stored game in words.

import { PROVEN } from "../charts/swing.js";
import { Side } from "../parts/controls.js";
import { html } from "../view.js";
import { place, plural, sideOf } from "../words.js";

const ENDINGS = {
  resigned: "by resignation",
  time: "on time",
  illegal: "by forfeit: an illegal move",
  crash: "by forfeit: a crash",
  adjudicated: "by adjudication",
};

/** Returns {side, rest}: whose game it is, and how. Where the field decides nothing, the record may. */
export function resultOf({ verdict, claimed, decided_at: decidedAt, termination }) {
  if (decidedAt) return { side: verdict, rest: ` wins at move ${decidedAt}` };
  if (verdict !== "Unfinished" || !claimed || claimed === verdict) return { side: verdict };
  const how = ENDINGS[termination] ?? "by its record";
  return { side: claimed, rest: claimed === "Stale" ? ` ${how}` : ` wins ${how}` };
}

/** A game's verdict, with what its record adds: who won and how, another result, or an ending. */
export function Verdict({ verdict, claimed, termination }) {
  const { side, rest } = resultOf({ verdict, claimed, termination });
  const remarks = [
    claimed && claimed !== verdict && `claims ${claimed}`,
    ENDINGS[termination] && termination,
  ];
  const remark = rest ?? remarks.filter(Boolean).join(", ");
  return html`<${Side} word=${side} />${remark && html` <small class="muted">${remark.trim()}</small>`}`;
}

/** What the review found, by move: {title, says, better}. */
export function slipsOf(game) {
  const at = (sector) => place(sector, game.size);
  const slips = new Map();
  if (game.lost_at > (game.book ?? 0)) {
    const other = game.holds_out ? `; ${at(game.holds_out)} should hold out longer` : "";
    const says = `Every later position is a proven loss for ${sideOf(game.lost_at)}${other}.`;
    slips.set(game.lost_at, { title: "Lost from here", says, better: game.holds_out });
  }
  for (const { move, winning } of game.missed_wins) {
    slips.set(move, {
      title: "A missed win",
      says: `It passes over ${at(winning)}, which wins by force.`,
      better: winning,
    });
  }
  for (const { move, better, outcome_before: before, outcome_after: after } of provenMistakes(game)) {
    const title = move === game.lost_at ? "The losing mistake" : "A mistake";
    slips.set(move, {
      title,
      says: `It turns a ${before} into a ${after}; ${at(better)} was better.`,
      better,
    });
  }
  return new Map([...slips].sort(([one], [other]) => one - other));
}

const provenMistakes = (game) => game.mistakes.filter(({ kind }) => kind === "proven");

export function comment(game, move, slip) {
  if (!game.length) return "The record has a result, but no moves.";
  if (move === 0) return "The field is empty. Altair plays X, and moves first.";
  const mover = move <= game.book ? `the set opening gives ${sideOf(move)}` : `${sideOf(move)} takes`;
  const taken = `Move ${move}: ${mover} ${place(game.moves[move - 1], game.size)}`;
  if (move === game.decided_at && game.forbidden)
    return `${taken}, a forbidden ${game.forbidden}, and loses.`;
  if (move === game.decided_at) return `${taken} and completes a line.`;
  if (slip) return html`${taken}. <strong>${slip.title}.</strong> ${slip.says}`;
  if (move === game.length)
    return `${taken}. ${game.verdict === "Stale" ? "The field is full, with no line." : "The record stops here."}`;
  const proven = PROVEN[game.outcomes?.[move]];
  return `${taken}.${proven ? ` With best play it is ${proven}.` : ""}`;
}

export function reviewSummary(game) {
  const counts = { "proven mistake": provenMistakes(game).length, "missed win": game.missed_wins.length };
  const found = Object.entries(counts).flatMap(([noun, count]) => (count ? plural(count, noun) : []));
  const lost = game.lost_at ? `${sideOf(game.lost_at)} was lost from move ${game.lost_at} on.` : "";
  if (lost && !found.length) return `${lost} The review proved nothing else.`;
  return `The review found ${found.join(", with ") || "no mistake"}. ${lost}`.trim();
}
