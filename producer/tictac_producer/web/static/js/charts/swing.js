// How a game swung. Blocks are what is proven, and the line is the engine's estimate.

import { Side } from "../parts/controls.js";
import { html } from "../view.js";

const BLOCKS = { Altair: [0, 50], Stale: [42, 16], Ezio: [50, 50] }; // top and height
const SHARES = { Altair: 100, Stale: 50, Ezio: 0 };

export const PROVEN = { Altair: "a win for Altair", Stale: "a draw", Ezio: "a win for Ezio" };

/** `outcomes` and `estimates` have an entry for the start and for each move. `onStep` gets the one clicked. */
export function Swing({ outcomes, estimates, move, onStep }) {
  const starts = [...outcomes.keys()].filter((at) => !at || outcomes[at] !== outcomes[at - 1]);
  const runs = starts
    .map((from, at) => ({ from, to: starts[at + 1] ?? outcomes.length, verdict: outcomes[from] }))
    .filter((run) => run.verdict);
  const label = runs
    .map(({ from, verdict }) => `${from ? `after move ${from}` : "at the start"} ${PROVEN[verdict]}`)
    .join(", ");
  const points = estimates
    ?.map((share, at) => SHARES[outcomes[at]] ?? share)
    .flatMap((share, at) => (share === null ? [] : `${at + 0.5},${98 - 0.96 * share}`));

  function onClick({ currentTarget, clientX }) {
    const { left, width } = currentTarget.getBoundingClientRect();
    onStep(Math.min(Math.floor(((clientX - left) / width) * outcomes.length), outcomes.length - 1));
  }

  const block = ({ from, to, verdict }) => html`
    <rect data-tone=${verdict.toLowerCase()} x=${from} width=${to - from} y=${BLOCKS[verdict][0]}
      height=${BLOCKS[verdict][1]} />
  `;
  return html`
    <figure class="swing">
      <svg viewBox="0 0 ${outcomes.length} 100" preserveAspectRatio="none" role="img"
        aria-label="Proven outcome: ${label || "none"}" onClick=${onClick}>
        ${runs.map(block)}
        <path class="level" d="M0 50H${outcomes.length}" />
        ${points && html`<polyline points=${points.join(" ")} />`}
        <path class="now" d="M${move + 0.5} 0V100" />
      </svg>
      <figcaption class="legend">
        Proven:
        <${Side} word="Altair">Altair wins<//>
        <${Side} word="Stale">draw<//>
        <${Side} word="Ezio">Ezio wins<//>
        ${points && html`<span>Line: estimate</span>`}
      </figcaption>
    </figure>
  `;
}
