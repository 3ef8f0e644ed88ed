// A job that is a match: its settings, how far it has come, and its test.

import { link } from "../address.js";
import { RatioChart } from "../charts/ratio.js";
import { MATCH_OPTIONS } from "../declared.js";
import { Facts } from "../parts/controls.js";
import { Notice, sentence } from "../parts/notices.js";
import { pentanomial } from "../players/pairs.js";
import { BRISK, useResource } from "../requests.js";
import { useRole } from "../session.js";
import { html } from "../view.js";
import { fieldName, isActive, number, plural } from "../words.js";

/** It draws nothing for any other job. */
export function Match({ job, version }) {
  const { data: match } = useResource(`api/jobs/${job.job}/match`, {
    version,
    every: () => (isActive(job) ? BRISK : null),
  });
  const maySubmit = useRole("submit");
  if (!match) return null;

  const { bots, total, played, nodes, clock, draw_after: drawAfter, waiting_for: lack } = match;
  const facts = [
    ["Games", `${number(played)} of ${match.sprt ? "at most " : ""}${number(total)}`],
    ["Field", fieldName(match)],
    ["Default search budget", nodes && number(nodes)],
    [MATCH_OPTIONS.clock.label, clock],
    [MATCH_OPTIONS.draw_after.label, drawAfter && plural(drawAfter, "move")],
    ["Openings", match.openings ? `${number(match.openings)} given` : "Drawn from the seed"],
    [MATCH_OPTIONS.seed.label, String(match.seed)],
    ["Pairs with 0 to 2 points", match.pentanomial && pentanomial(match.pentanomial)],
  ];
  const [first, ...others] = bots;
  const title =
    match.gauntlet || bots.length === 2
      ? `${first} against ${others.join(", ")}`
      : `Round robin of ${bots.join(", ")}`;
  return html`
    <section class="card panel" aria-label="Match">
      <div class="row spread">
        <h2>${title}</h2>
        ${maySubmit && html`<a class="button small" href=${rematchLink(match)}>Another like it</a>`}
      </div>
      ${lack && html`<${Notice} kind="warning">${sentence({ message: lack })}<//>`}
      <${Facts} pairs=${facts} />
      ${match.sprt && html`<${Test} ...${match} isOver=${!isActive(job)} />`}
    </section>
  `;
}

/** The form, with the same settings and the next seed. */
function rematchLink(match) {
  const { job, bots, seed, openings, review } = match;
  const same = Object.fromEntries(Object.keys(MATCH_OPTIONS).map((name) => [name, match[name]]));
  return link("/match", {
    ...same,
    bots: bots.join(" "),
    seed: seed + 1,
    openings_of: openings && job,
    review,
  });
}

function Test({ bots: [first], sprt, decision, bound, llr_games: games, llr_path: ratios, isOver }) {
  const [low, high] = sprt.split(",");
  const lead = decision === "H1" ? `above ${low}` : `below ${high}`;
  const open = isOver ? "The match ended before the test could tell" : "The test cannot yet tell";
  return html`
    <p role="status">
      ${
        decision
          ? html`<strong>${decision} is accepted:</strong> the lead of ${first} is ${lead} Elo.`
          : `${open} whether the lead of ${first} is nearer ${low} or ${high} Elo.`
      }
    </p>
    <${RatioChart} games=${games ?? []} ratios=${ratios ?? []} bound=${bound} above="H1, ${high} Elo"
      below="H0, ${low} Elo" />
  `;
}
