// Buttons, a slider and keys for going through the moves of a game.

import { h, svg } from "../dom.js";

const SECONDS_PER_MOVE = 0.7;
const ICONS = {
  Start: "M6 6v12M18 6l-7 6 7 6",
  Back: "m15 6-7 6 7 6",
  Forward: "m9 6 7 6-7 6",
  End: "M18 6v12M6 6l7 6-7 6",
};

/** `onStep` gets each move from 0 to `end` that is gone to. Returns {element, go}. */
export function stepper(end, onStep, signal) {
  let [move, timer] = [0, null];
  const slider = h("input", {
    type: "range",
    min: 0,
    max: end,
    "aria-label": "Move",
    oninput: () => go(slider.valueAsNumber),
  });
  const player = h("button.primary", { onclick: () => (timer ? pause() : play()) }, "Replay");
  const actions = {
    Start: () => go(0),
    Back: () => go(move - 1),
    Forward: () => go(move + 1),
    End: () => go(end),
  };
  const keys = {
    Home: actions.Start,
    ArrowLeft: actions.Back,
    ArrowRight: actions.Forward,
    End: actions.End,
  };

  function step(to) {
    slider.value = move = Math.min(Math.max(to, 0), end);
    onStep(move);
    if (move === end) pause();
  }

  function go(to) {
    pause();
    step(to);
  }

  function play() {
    if (move === end) step(0);
    timer = setInterval(() => step(move + 1), SECONDS_PER_MOVE * 1000);
    player.textContent = "Pause";
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    player.textContent = "Replay";
  }

  function onKey(event) {
    if (!keys[event.key] || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    keys[event.key]();
  }

  const button = (name) =>
    h(
      "button.icon",
      { "aria-label": name, title: name, onclick: actions[name] },
      svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d: ICONS[name] })),
    );
  addEventListener("keydown", onKey, { signal });
  signal.addEventListener("abort", pause);
  const buttons = h(
    "div.row.tight",
    button("Start"),
    button("Back"),
    player,
    button("Forward"),
    button("End"),
  );
  return { element: h("div.stepper", slider, buttons), go };
}
