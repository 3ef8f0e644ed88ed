// The form that starts a match between bots. The address holds its settings, so Back leads to a second try.

import { amend, go, listed, resultsLink } from "../address.js";
import { post, postForm } from "../api.js";
import { MATCH_OPTIONS, OPTIONS } from "../declared.js";
import { Button, Form, FormField, switchesLast } from "../parts/controls.js";
import { Failure, Loaded, Title, relabelled, sentence } from "../parts/notices.js";
import { CALM, useAction, useResource } from "../requests.js";
import { causeOf } from "../uploads/bundle.js";
import { askForFiles, members } from "../uploads/dropped.js";
import { html, useState } from "../view.js";

const SETTINGS = {
  name: { label: "Job name", placeholder: "The bots’", check: false },
  ...MATCH_OPTIONS,
  review: OPTIONS.review,
};
const BOTS = {
  label: "Bots",
  placeholder: "classic search:nodes=2000",
  hint: "Two or more, with spaces between them, or chosen below. Each may take nodes=N and seed=N after a colon.",
};

const OPENINGS = { label: "Openings" };
const BY_FIELD = { ...SETTINGS, bots: BOTS, openings: OPENINGS, openings_of: OPENINGS };
const SWITCHED = /^(true|false|)$/;

/** Settings go as they were typed, so that the server says what is wrong with one. */
function queue(query, bots, file) {
  const given = Object.keys(SETTINGS).filter((name) => query[name]?.trim());
  const settings = { bots, ...Object.fromEntries(given.map((name) => [name, query[name].trim()])) };
  if (!file) return post("api/matches", { ...settings, openings_of: query.openings_of || null });
  return postForm("api/matches", { ...settings, file }).catch(async (error) => {
    throw await causeOf(error, members([file]));
  });
}

export function NewMatch({ query }) {
  const known = useResource("api/bots", { every: () => CALM });
  const { run, error, busy } = useAction();
  const [file, setFile] = useState(null);
  const bots = listed(query.bots?.trim(), /\s+/);

  async function start() {
    const { job, notices = [] } = await queue(query, bots, file);
    if (file) amend({ openings_of: job }); // an address cannot hold the file
    go(resultsLink(job, { tab: "players" }), notices.map((message) => sentence({ message })).join(" "));
  }
  // What a link says of a switch is shown as text, unless it is on or off.
  const field = (name) => html`
    <${FormField} declared=${{ ...BY_FIELD[name], ...(!SWITCHED.test(query[name] ?? "") && { check: false }) }}
      value=${query[name]} flagged=${error?.field === name} onChange=${(value) => amend({ [name]: value })} />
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
    <${Form} class="card panel new-match" onSubmit=${() => run(start)}>
      ${field("bots")}
      <${Loaded} of=${known}>${choice}<//>
      <div class="fields roomy">${switchesLast(SETTINGS).map(field)}</div>
      <${Openings} file=${file} job=${query.openings_of}
        onChange=${(chosen) => (setFile(chosen), amend({ openings_of: null }))} />
      <${Failure} error=${error && relabelled(error, BY_FIELD[error.field]?.label)} />
      <div class="row"><button class="primary" aria-disabled=${Boolean(busy)}>Start the match</button></div>
    <//>
  `;
}

/** They come from a `file`, from the match of an earlier `job`, or from the seed. `onChange` gets a file or null. */
function Openings({ file, job, onChange }) {
  const given = file?.name ?? (job && html`Those of <a href=${resultsLink(job)}>job ${job}</a>`);
  return html`
    <fieldset class="labelled">
      <legend>${OPENINGS.label}</legend>
      <div class="row">
        <p role="status">${given || "Drawn from the seed"}</p>
        <${Button} class="small" onClick=${() => askForFiles(([chosen]) => onChange(chosen))}>Choose a file<//>
        ${given && html`<${Button} class="small" onClick=${() => onChange(null)}>Draw them from the seed<//>`}
      </div>
      <small>
        Games to start from, or Gomocup’s offsets such as <code>-2,0, 1,1</code>, one opening a line.${" "}
        <code class="flag">--openings</code>
      </small>
    </fieldset>
  `;
}
