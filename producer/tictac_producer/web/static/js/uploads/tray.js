// Each upload's progress and end, above whichever view is shown.

import { resultsLink } from "../address.js";
import { Button, Progress } from "../parts/controls.js";
import { Notes, sentence } from "../parts/notices.js";
import { html } from "../view.js";
import { bytes } from "../words.js";
import { Draft } from "./draft.js";
import { chooseFiles } from "./dropped.js";
import { optionProblem } from "./options.js";
import { change, discard, isUnderWay, send, stop, uploads } from "./uploads.js";

/** Drafts are drawn in full only where `about`, the server's limits, is given. */
export function Tray({ about }) {
  return uploads
    .use()
    .map((upload) =>
      upload.stage === "draft" && about
        ? html`<${Draft} key=${upload.id} upload=${upload} about=${about} />`
        : html`<${Transfer} key=${upload.id} ...${upload} />`,
    );
}

const alarm = (text) => html`<span class="bad" role="alert">${text}</span>`;

function Transfer({ id, name, blob, stage, sent, job, notices, error }) {
  const underWay = isUnderWay({ stage });
  const state = {
    draft: () => html`Not stored yet. <a href="#/">See how it will be read</a>`,
    sending: () =>
      sent < blob.size ? `${bytes(sent)} of ${bytes(blob.size)}` : "All sent. The server is storing it…",
    stopping: () => "Stopping…",
    stopped: () => "Stopped. Nothing of it is kept.",
    unstopped: () => alarm(`It could not be stopped, and what has arrived may be stored. ${sentence(error)}`),
    stored: () => "Stored.",
    failed: () => alarm(sentence(optionProblem(error))),
  }[stage]();
  const isUnreadable = error?.code === "unreadable";
  const ended = (stage === "failed" && !isUnreadable) || stage === "stopped";
  return html`
    <section class="card transfer" aria-label="Upload of ${name}">
      <div class="row">
        <strong>${name}</strong>
        <span class="muted" role=${underWay ? null : "status"}>${state}</span>
        ${job && html`<a href=${resultsLink(job.job)}>Job ${job.job}</a>`}
        <div class="row end">
          ${stage === "unstopped" && html`<button class="small" onClick=${() => stop(id)}>Stop again</button>`}
          ${
            isUnreadable &&
            html`<button class="small" onClick=${() => (discard(id), chooseFiles())}>Choose files</button>`
          }
          ${ended && html`<button class="small" onClick=${() => send(id)}>Send again</button>`}
          ${
            ended &&
            html`
              <a class="button small" href="#/"
                onClick=${() => change(id, { stage: "draft", job: null, key: null })}>
                Options
              </a>
            `
          }
          <${Button} class="small" enabled=${stage !== "stopping"}
            onClick=${() => (underWay ? stop(id) : discard(id))}>
            ${underWay ? "Stop" : "Dismiss"}
          <//>
        </div>
      </div>
      <${Notes} notices=${error?.notices ?? notices ?? []} />
      ${underWay && html`<${Progress} share=${sent / blob.size} label="Uploading ${name}" />`}
    </section>
  `;
}
