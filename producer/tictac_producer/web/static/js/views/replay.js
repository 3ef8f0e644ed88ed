// One stored game, move by move, or one stored board with its best tile.

import { jobLink, link, remember, wholeNumber } from "../address.js";
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { BLANK, O, X, createBoard } from "../parts/board.js";
import { facts, side, trail } from "../parts/controls.js";
import { answerOf } from "../parts/record-kinds.js";
import { stepper } from "../parts/stepper.js";
import { capital, fieldAndRun, number, plural } from "../words.js";

const sideOf = (move) => (move % 2 ? "Altair" : "Ezio");

export async function replayView({ ids: [job, game], query, signal }) {
  const stored = await get(`api/jobs/${job}/games/${game}`, { file: query.file }, signal);
  const board = createBoard(stored.size);
  const isGame = "moves" in stored;
  const panel = isGame ? replay(stored, board, query, signal) : answer(stored, board);
  return [
    h(
      "header.heading",
      trail(["#/", "Jobs"], [jobLink(job), `Job ${job}`]),
      h("h1", `${isGame ? "Game" : "Board"} ${number(Number(game))}`),
      h("p.muted", `${stored.file}, line ${number(stored.line)} · ${fieldAndRun(stored)}`),
    ),
    h(
      "div.stage",
      board.element,
      h("div.card.panel", panel, stored.tags && facts(Object.entries(stored.tags))),
    ),
  ];
}

function answer(stored, board) {
  board.draw({ tiles: stored.tiles.flat(), notes: { [stored.sector]: "best" } });
  return [
    h("h2.headline", answerOf(stored)),
    facts([
      ["To move", stored.player],
      ["Outcome", stored.outcome ? `${capital(stored.outcome)}, proven` : "Not proven"],
      ["Rules", capital(stored.rules)],
      ["Strategy", capital(stored.strategy)],
    ]),
  ];
}

function replay(game, board, query, signal) {
  const end = game.decided_at ?? game.length;
  const mistakes = new Map(game.mistakes.map((mistake) => [mistake.move, mistake]));
  const commentary = h("p.commentary", { role: "status" });
  const takeOver = h("a.button", "Play on from here");
  const steps = stepper(end, show, signal);
  const chips = game.moves.slice(0, end).map((sector, index) => chip(index + 1, sector, mistakes, steps.go));

  function show(move) {
    const played = game.moves.slice(0, move);
    const tiles = Array(game.size ** 2).fill(BLANK);
    played.forEach((sector, index) => (tiles[sector - 1] = index % 2 ? O : X));
    const mistake = mistakes.get(move);
    const notes = mistake
      ? { [mistake.played]: "mistake", [mistake.better]: "best" }
      : { [played.at(-1)]: "last" };
    const lines =
      move === game.decided_at ? [{ player: move % 2 ? "X" : "O", sectors: game.winning_line }] : [];
    board.draw({ tiles, notes, lines });
    fill(commentary, comment(game, move, mistake));
    chips.forEach((each, index) => (each.ariaCurrent = index + 1 === move ? "step" : null));
    takeOver.href = link("/play", {
      size: game.size,
      k: game.k,
      you: move % 2 ? "O" : "X",
      moves: played.join("-"),
    });
    takeOver.hidden = move === end && game.verdict !== "Unfinished";
    remember({ file: game.file, move });
  }

  steps.go(wholeNumber(query.move, 0, end, end));
  return [
    h("h2.headline", side(game.verdict), game.decided_at && ` wins at move ${game.decided_at}`),
    commentary,
    steps.element,
    h("div.chips", { role: "group", "aria-label": "Moves" }, chips),
    mistakes.size > 0 &&
      h("p.muted", `${plural(mistakes.size, "proven mistake")}, marked with a question mark.`),
    end < game.length &&
      h("p.muted", `The record goes on for ${plural(game.length - end, "move")} after the win.`),
    takeOver,
  ];
}

function chip(move, sector, mistakes, go) {
  const flawed = mistakes.has(move);
  const label = `Move ${move}: ${sideOf(move)} takes sector ${sector}${flawed ? ", a mistake" : ""}`;
  const attributes = {
    "aria-label": label,
    title: label,
    "data-tone": sideOf(move).toLowerCase(),
    "data-flawed": flawed,
  };
  return h("button", { ...attributes, tabindex: flawed ? 0 : -1, onclick: () => go(move) }, sector);
}

function comment(game, move, mistake) {
  if (move === 0) return "The field is empty. Altair plays X, and moves first.";
  const taken = `Move ${move}: ${sideOf(move)} takes sector ${game.moves[move - 1]}`;
  if (mistake) {
    const cost = `It turns a ${mistake.outcome_before} into a ${mistake.outcome_after}`;
    return [`${taken}. `, h("strong", "A mistake. "), `${cost}; sector ${mistake.better} was better.`];
  }
  if (move === game.decided_at) return `${taken} and completes a line.`;
  if (move < game.length) return `${taken}.`;
  return `${taken}. ${game.verdict === "Stale" ? "The field is full, with no line." : "The record stops here."}`;
}
