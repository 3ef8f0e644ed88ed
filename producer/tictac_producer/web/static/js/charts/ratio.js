// A sequential test's log-likelihood ratio over the games, between the bounds at which the test stops.

import { html } from "../view.js";
import { fixed, plural } from "../words.js";

const ROOM = 1.15; // around what is drawn

/** `ratios` are those after so many `games`. `above` and `below` say what each bound accepts. */
export function RatioChart({ games, ratios, bound, above, below }) {
  const reach = ROOM * Math.max(bound, ...ratios.map(Math.abs));
  const last = Math.max(games.at(-1) ?? 0, 1);
  const height = (ratio) => 50 - (50 * ratio) / reach;
  const points = ratios.map((ratio, at) => `${(100 * games[at]) / last},${height(ratio)}`);
  const [now, played] = [fixed(ratios.at(-1) ?? 0, 2), plural(games.at(-1) ?? 0, "game")];
  return html`
    <figure class="ratio">
      <span>+${fixed(bound, 2)}: ${above}</span>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img"
        aria-label="The ratio is ${now} after ${played}, with bounds at ±${fixed(bound, 2)}">
        <rect class="upper" width="100" height=${height(bound)} />
        <rect class="lower" y=${height(-bound)} width="100" height=${height(bound)} />
        <path d="M0 50H100" />
        <polyline points=${points.join(" ")} />
      </svg>
      <figcaption class="row spread">
        <span>−${fixed(bound, 2)}: ${below}</span><span>The ratio is <strong>${now}</strong> after ${played}</span>
      </figcaption>
    </figure>
  `;
}
