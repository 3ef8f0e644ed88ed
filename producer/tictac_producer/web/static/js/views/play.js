// A board of any size on which to play the engine.

import { remember, wholeNumber } from "../address.js";
import { fill, h, range } from "../dom.js";
import { Match } from "../match.js";
import { BLANK, createBoard } from "../parts/board.js";
import { labelled, select } from "../parts/controls.js";
import { failure } from "../parts/notices.js";
import { field } from "../words.js";

const [MIN_SIZE, MAX_SIZE, MIN_K, GOMOKU] = [3, 20, 3, 5];
const FORECASTS = {
  win: "The engine has proved that it wins from here.",
  draw: "With best play from both sides, this is a draw.",
  loss: "You can force a win from here.",
};

export async function playView({ query, signal }) {
  const stage = h("div.stage");
  let ending = new AbortController();

  function start(asked) {
    ending.abort();
    ending = new AbortController();
    const settings = settingsFrom(asked);
    const game = playing(settings, () => start(settings), AbortSignal.any([signal, ending.signal]));
    const form = settingsForm(settings, (changes) => start({ ...settings, ...changes }));
    fill(stage, game.board, h("div.card.panel", game.panel, form));
    game.resume(asked.moves?.split("-").map(Number) ?? []);
  }

  start(query);
  return [
    h(
      "header",
      h("h1", "Play the engine"),
      h("p.muted", "The address follows the game, so you can share any position."),
    ),
    stage,
  ];
}

function settingsFrom(asked) {
  const size = wholeNumber(asked.size, MIN_SIZE, MAX_SIZE, MIN_SIZE);
  return {
    size,
    k: wholeNumber(asked.k, MIN_K, size, Math.min(size, GOMOKU)),
    rules: asked.rules === "score" ? "score" : "line",
    you: asked.you === "O" ? "O" : "X",
    strategy: asked.strategy === "classic" ? "classic" : "search",
  };
}

function playing(settings, onRestart, signal) {
  const match = new Match(settings, signal);
  const board = createBoard(settings.size, pick);
  const [status, actions] = [h("div.standing", { role: "status" }), h("div.row")];
  let busy = false;
  let forecast, hint, problem;

  const mayMove = () => !busy && !match.over && match.turn === settings.you;
  const mayTakeBack = () => !busy && match.sectors.length > (settings.you === "X" ? 0 : 1);

  /** Do something to the match, and then let the engine reply if it is its turn. */
  async function act(action) {
    [busy, hint, problem] = [true, null, null];
    draw();
    try {
      await action();
      if (!match.over && match.turn !== settings.you) {
        draw();
        const answer = await match.best(settings.strategy);
        await match.play(answer.sector);
        forecast = answer.outcome;
      }
    } catch (error) {
      problem = error;
    }
    busy = false;
    if (!signal.aborted) draw();
  }

  function pick(sector) {
    if (mayMove() && match.state.board.flat()[sector - 1] === BLANK) act(() => match.play(sector));
  }

  function takeBack() {
    forecast = null;
    match.takeBack(settings.you);
  }

  function draw() {
    const notes = { [match.sectors.at(-1)]: "last", [hint]: "best" };
    board.draw({ tiles: match.state.board.flat(), lines: match.lines, notes });
    board.element.toggleAttribute("data-open", mayMove());
    const detail = hint ? `Try sector ${hint}.` : !match.over && FORECASTS[forecast];
    fill(
      status,
      h("h2.headline", headline(match, settings.you)),
      h("p.muted", score(match, settings), " ", detail),
      problem && failure(problem),
    );
    const button = (text, enabled, action) =>
      h(
        "button",
        { "data-key": text, "aria-disabled": String(!enabled), onclick: () => enabled && act(action) },
        text,
      );
    fill(
      actions,
      h("button.primary", { "data-key": "new", onclick: onRestart }, "New game"),
      button("Take back", mayTakeBack(), takeBack),
      button("Hint", mayMove(), async () => (hint = (await match.best("search")).sector)),
      problem && button("Go on", true, () => {}),
    );
    remember({ ...settings, moves: match.sectors.join("-") });
  }

  async function playAll(sectors) {
    for (const sector of sectors) await match.play(sector);
  }

  return { board: board.element, panel: [status, actions], resume: (sectors) => act(() => playAll(sectors)) };
}

function headline({ over, turn, state: { winner } }, you) {
  if (!over) return turn === you ? "Your move" : "The engine is thinking…";
  if (!winner) return "Draw";
  return winner === you ? "Game Over: you win" : "Game Over: the engine wins";
}

function score({ state }, { rules, k, you }) {
  if (rules === "line") return `You are ${you}, and ${k} in a line win.`;
  const [yours, its] = you === "X" ? [state.x_points, state.o_points] : [state.o_points, state.x_points];
  return `You are ${you}, and any three in a line score. You ${yours}, the engine ${its}.`;
}

function settingsForm(settings, onChange) {
  const choice = (title, name, choices, disabled) => {
    // A new size gets its own usual k.
    const onchange = (event) => onChange({ ...(name === "size" && { k: null }), [name]: event.target.value });
    return labelled(title, select({ name, "data-key": name, disabled, onchange }, choices, settings[name]));
  };
  const scoring = settings.rules === "score";
  return h(
    "div.fields.settings",
    choice(
      "Field",
      "size",
      range(MIN_SIZE, MAX_SIZE).map((size) => [size, field(size)]),
    ),
    choice("In a line", "k", range(MIN_K, scoring ? MIN_K : settings.size).map(String), scoring),
    choice("You play", "you", [
      ["X", "X, first"],
      ["O", "O, second"],
    ]),
    choice("Engine", "strategy", [
      ["search", "Search (strong)"],
      ["classic", "Classic (easy)"],
    ]),
    choice("Rules", "rules", [
      ["line", "First line wins"],
      ["score", "Most lines win"],
    ]),
  );
}
