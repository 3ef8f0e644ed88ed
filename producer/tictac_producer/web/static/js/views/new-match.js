// The form that starts a match between bots. The address holds its settings, so Back leads to a second try.

import { amend, go, listed, resultsLink } from "../address.js";
import { post } from "../api.js";
import { MATCH_OPTIONS, OPTIONS } from "../declared.js";
import { FormField } from "../parts/controls.js";
import { Failure, Loaded, Title, relabelled, sentence } from "../parts/notices.js";
import { CALM, useAction, useResource } from "../requests.js";
import { html } from "../view.js";

const SETTINGS = {
  name: { label: "Job name", placeholder: "The bots’ names", check: false },
  ...MATCH_OPTIONS,
  review: OPTIONS.review,
};
const SWITCHES_LAST = Object.keys(SETTINGS).sort((one, other) => SETTINGS[one].check - SETTINGS[other].check);
const BOTS = {
  label: "Bots",
  placeholder: "classic search:nodes=2000",
  hint: "Two or more, with spaces between them. Each may take nodes=N and seed=N after a colon.",
};

/** A setting as JSON takes it. */
const typed = ({ bounds, check }, text) => (check ? text === "true" : bounds ? Number(text) : text.trim());

export function NewMatch({ query }) {
  const known = useResource("api/bots", { every: () => CALM });
  const { run, error, busy } = useAction();
  const bots = listed(query.bots?.trim(), /\s+/);

  async function start() {
    const given = Object.keys(SETTINGS).filter((name) => query[name]);
    const settings = Object.fromEntries(given.map((name) => [name, typed(SETTINGS[name], query[name])]));
    const { job, notices = [] } = await post("api/matches", { bots, ...settings });
    go(resultsLink(job, { tab: "players" }), notices.map((message) => sentence({ message })).join(" "));
  }
  const field = (name, declared) => html`
    <${FormField} declared=${declared} value=${query[name]} flagged=${error?.field === name}
      onChange=${(value) => amend({ [name]: value })} />
  `;
  const toggled = (bot) => (bots.includes(bot) ? bots.filter((each) => each !== bot) : [...bots, bot]);
  const toggle = (bot) => html`
    <button type="button" class="small" aria-pressed=${bots.includes(bot)}
      onClick=${() => amend({ bots: toggled(bot).join(" ") })}>
      ${bot}
    </button>
  `;
  const choice = ({ records }) => html`
    <div class="row" role="group" aria-label="The bots that there are">
      ${[...new Set(records.map(({ bot }) => bot))].map(toggle)}
    </div>
  `;
  return html`
    <header>
      <${Title}>Start a match<//>
      <p class="muted">
        The workers play each opening twice, with the sides swapped. Your own bots appear here once a worker has them
        in its <code>bots.toml</code>.
      </p>
    </header>
    <form class="card panel new-match" onSubmit=${(event) => (event.preventDefault(), run(start))}>
      <${Loaded} of=${known}>${choice}<//>
      ${field("bots", BOTS)}
      <div class="fields roomy">${SWITCHES_LAST.map((name) => field(name, SETTINGS[name]))}</div>
      <${Failure} error=${error && relabelled(error, { ...SETTINGS, bots: BOTS }[error.field]?.label)} />
      <div class="row"><button class="primary" aria-disabled=${Boolean(busy)}>Start the match</button></div>
    </form>
  `;
}
