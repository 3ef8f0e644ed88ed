// Buttons, a slider and keys for going through the moves of a game.

import { html, isModified, useLayoutEffect, useState } from "../view.js";

const MS_PER_MOVE = 700;
const BUTTONS = {
  Start: { key: "Home", icon: "M6 6v12M18 6l-7 6 7 6", step: -Infinity },
  Back: { key: "ArrowLeft", icon: "m15 6-7 6 7 6", step: -1 },
  Forward: { key: "ArrowRight", icon: "m9 6 7 6-7 6", step: 1 },
  End: { key: "End", icon: "M18 6v12M6 6l7 6-7 6", step: Infinity },
};

/** `onStep` gets each move from 0 to `end` that is gone to. */
export function Stepper({ move, end, onStep }) {
  const [reached, setReached] = useState(null); // by playing; a step by any other means ends that
  const playing = reached === move && move < end;
  const playTo = (next) => (setReached(next), onStep(next));
  const go = (next) => (setReached(null), onStep(Math.min(Math.max(next, 0), end)));

  useLayoutEffect(() => {
    const timer = playing ? setTimeout(() => playTo(move + 1), MS_PER_MOVE) : setReached(null);
    return () => clearTimeout(timer);
  }, [playing, move]);

  useLayoutEffect(() => {
    function onKey(event) {
      const pressed = Object.values(BUTTONS).find(({ key }) => key === event.key);
      if (!pressed || isModified(event)) return;
      event.preventDefault();
      go(move + pressed.step);
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [move]);

  const button = (name) => html`
    <button class="icon" aria-label=${name} title=${name} onClick=${() => go(move + BUTTONS[name].step)}>
      <svg viewBox="0 0 24 24"><path d=${BUTTONS[name].icon} /></svg>
    </button>
  `;
  return html`
    <div class="stepper">
      <input type="range" min="0" max=${end} value=${move} aria-label="Move"
        onInput=${(event) => go(event.target.valueAsNumber)} />
      <div class="row tight">
        ${button("Start")}${button("Back")}
        <button class="primary" onClick=${() => (playing ? setReached(null) : playTo(move < end ? move : 0))}>
          ${playing ? "Pause" : "Replay"}
        </button>
        ${button("Forward")}${button("End")}
      </div>
    </div>
  `;
}
