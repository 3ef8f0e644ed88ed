// An upload before it is sent: its preview, its options, and whether it is stored already.

import { go, resultsLink } from "../address.js";
import { post, withQuery } from "../api.js";
import { Button, Field } from "../parts/controls.js";
import { Failure, Loaded, Notice } from "../parts/notices.js";
import { useAction, useResource } from "../requests.js";
import { html, useLayoutEffect, useRef, useState } from "../view.js";
import { bytes } from "../words.js";
import { excerpt } from "./bundle.js";
import { advisedIn, optionGroups, optionProblem } from "./options.js";
import { Preview, remarks } from "./preview.js";
import { change, discard, identify, send } from "./uploads.js";

const FILES_PREVIEWED = 200;
const REVIEW = { label: "Review each game for mistakes", check: true };

export function Draft({ upload, about }) {
  const { id, name, blob, members, options } = upload;
  const unfit = whyUnfit(upload, about);
  const url = withQuery("api/jobs", {
    ...options,
    name: null,
    review: null,
    file: name,
    dry_run: true,
    limit: FILES_PREVIEWED,
  });
  const preview = useResource(!unfit && url, { load: (signal) => dryRun(url, members, signal) });
  const identity = useResource(!unfit && "identity", { load: () => identify(upload) });
  const { key, stored, broken } = identity.data ?? {};
  const replaced = upload.replaces ?? broken?.job;
  const card = useRef(null);
  useLayoutEffect(() => card.current.focus(), []);

  const advised = [
    preview.error?.field,
    ...(preview.data ? remarks(preview.data).flatMap(advisedIn) : []),
  ].filter(Boolean);
  const setOption = (option) => (value) => change(id, { options: { ...options, [option]: value } });
  const body = html`
    ${stored && html`<${StoredAlready} job=${stored} onOpen=${() => discard(id)} />`}
    ${
      replaced &&
      html`
        <${Notice}>This takes the place of job ${replaced}, which has only part of its input.<//>
      `
    }
    <${Failure} error=${identity.error} />
    <${Loaded} of=${preview} failed=${(error) => html`<${Failure} error=${optionProblem(error)} />`}>
      ${(found) => html`<${Preview} ...${found} />`}
    <//>
    <${Options} about=${about} options=${options} advised=${advised} setOption=${setOption} />
  `;
  return html`
    <section class="card panel draft" tabindex="-1" ref=${card} aria-label="Upload of ${name}">
      <div>
        <h2>${name}</h2>
        <p class="muted">${bytes(blob.size)}. This is how it will be read. Nothing is stored yet.</p>
      </div>
      ${unfit ? html`<${Notice} kind="error">${unfit}<//>` : body}
      <div class="row">
        <${Button} class=${stored ? null : "primary"} enabled=${Boolean(key) && !preview.error}
          onClick=${() => send(id, key)}>
          ${stored ? "Store it again" : "Store"}
        <//>
        <button onClick=${() => discard(id)}>Discard</button>
        ${
          !unfit &&
          html`
            <${Field} declared=${REVIEW} value=${options.review} onChange=${setOption("review")} />
          `
        }
      </div>
    </section>
  `;
}

function whyUnfit({ members, blob }, { max_upload_bytes: most }) {
  if (!members.length) return "There is no file in what was dropped.";
  if (!blob.size) return "The file is empty.";
  return blob.size > most && `This server takes ${bytes(most)} at most. Compress the files, or split them.`;
}

async function dryRun(url, members, signal) {
  const { blob, cut } = await excerpt(members.slice(0, FILES_PREVIEWED + 1));
  const found = await post(url, blob, signal);
  return { ...found, cut, more: found.more + Math.max(members.length - FILES_PREVIEWED - 1, 0) };
}

function StoredAlready({ job, onOpen }) {
  const opening = useAction();
  const halted = job.state === "cancelled" || job.state === "failed";
  async function open() {
    if (halted) await post(`api/jobs/${job.job}/retry`);
    onOpen();
    go(resultsLink(job.job));
  }
  const action = html`
    <button class="primary small" onClick=${() => opening.run(open)}>
      ${halted ? "Finish" : "Open"} job ${job.job}
    </button>
  `;
  return html`
    <${Notice} kind="warning" action=${action}>
      Job ${job.job} seems to hold this already. If you store it again, its games count twice.
    <//>
    <${Failure} ...${opening} />
  `;
}

/** They unfold by themselves once one of them is advised. */
function Options({ about, options, advised, setOption }) {
  const [open, setOpen] = useState(false);
  useLayoutEffect(() => void (advised.length && setOpen(true)), [advised.length > 0]);
  const field = ([name, declared]) => html`
    <${Field} declared=${declared} value=${options[name]} onChange=${setOption(name)}
      flagged=${advised.includes(name)} />
  `;
  return html`
    <details class="options" open=${open} onToggle=${(event) => setOpen(event.target.open)}>
      <summary>Reading options</summary>
      ${Object.entries(optionGroups(about)).map(
        ([title, group]) =>
          html`
            <fieldset>
              <legend>${title}</legend><div class="fields">${Object.entries(group).map(field)}</div>
            </fieldset>
          `,
      )}
    </details>
  `;
}
