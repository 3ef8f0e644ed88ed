// The first view: upload, the list of jobs, and the workers.

import { link, resultsLink } from "../address.js";
import { withQuery } from "../api.js";
import { Mark } from "../parts/board.js";
import { Cluster } from "../parts/cluster.js";
import { JobProgress, StateBadge, showCardTop } from "../parts/controls.js";
import { Empty, Loaded, Title } from "../parts/notices.js";
import { Table, column, columnsOf } from "../parts/table.js";
import { BRISK, CALM, useResource } from "../requests.js";
import { useRole } from "../session.js";
import { chooseFiles, members } from "../uploads/dropped.js";
import { sampleLeague } from "../uploads/sample.js";
import { Tray } from "../uploads/tray.js";
import { addUpload, isUnderWay, send, uploads } from "../uploads/uploads.js";
import { html } from "../view.js";
import { bytes, isActive, jobName, moment, number } from "../words.js";

const PAGE = 20;

const count = (title, name) => column(title, (job) => (job[name] ? number(job[name]) : null), "number");
const COLUMNS = [
  column(
    "Job",
    (job) => html`<span class="muted">${job.job}</span> <a href=${resultsLink(job.job)}>${jobName(job)}</a>`,
    "name lead",
  ),
  column(
    "State",
    (job) => html`<span class="row tight"><${StateBadge} job=${job} /><${JobProgress} job=${job} /></span>`,
    "lead",
  ),
  columnsOf("jobs")("owner", { kind: "name" }),
  count("Games", "verdicts"),
  count("Boards", "moves"),
  count("Rejects", "rejects"),
  column("Submitted", (job) => moment(job.created_at), "number"),
];

export function Home({ query: { after } }) {
  const sending = uploads.use().some(isUnderWay);
  const pause = (page) => (sending || page?.records.some(isActive) ? BRISK : CALM);
  const jobs = useResource(withQuery("api/jobs", { order: "newest", limit: PAGE, after }), {
    every: pause,
    version: sending,
  });
  const maySubmit = useRole("submit");
  const about = useResource("api/about").data;
  const newest = html`<a class="button" href="#/">See the newest jobs</a>`;
  const failed = ({ field }) =>
    field === "after" &&
    html`<${Empty} title="This link is damaged" action=${newest}>It names no page of jobs.<//>`;
  return html`
    <header>
      <${Title}>Jobs<//>
      <p class="muted">
        Judge archives of noughts and crosses, rate the players, and find the best tile on any board.
      </p>
    </header>
    <${Tray} about=${about} />
    <div class="home">
      ${maySubmit && html`<${DropZone} about=${about} />`}
      <section class="card flush">
        <${Loaded} of=${jobs} failed=${failed}>${(page) => html`<${JobList} ...${page} after=${after} />`}<//>
      </section>
      <${Cluster} pause=${pause(jobs.data)} />
    </div>
  `;
}

function DropZone({ about }) {
  function trySample() {
    if (uploads.get().some((each) => each.isSample && isUnderWay(each))) return;
    const id = addUpload(members([sampleLeague()]), { options: { review: "true" }, isSample: true });
    send(id);
  }
  return html`
    <section class="card">
      <div class="dropzone">
        <div class="emblem"><${Mark} player="X" /><${Mark} player="O" /></div>
        <h2>Drop games or boards here</h2>
        <p class="muted">
          Text, tables, JSON or gomoku records; files, folders, zip or tar.
          ${about && ` Up to ${bytes(about.max_upload_bytes)}.`}
        </p>
        <div class="row">
          <button class="primary" onClick=${() => chooseFiles()}>Choose files</button>
          <button onClick=${() => chooseFiles({ folder: true })}>Choose a folder</button>
          <button onClick=${(event) => event.detail < 2 && trySample()}>Try a sample</button>
        </div>
      </div>
    </section>
  `;
}

function JobList({ records, next, after }) {
  const none = html`
    <${Empty} title=${after ? "No older jobs" : "No jobs yet"}>
      Upload a file with one game a line: the size, then the sectors in the order taken, as
      in <code>3 5 9 3 7 8 2 4 6 1</code>.
    <//>
  `;
  return html`
    ${records.length ? html`<${Table} label="Jobs" columns=${COLUMNS} records=${records} />` : none}
    ${
      (after || next) &&
      html`
        <footer class="row" onClick=${(event) => event.target.href && showCardTop(event)}>
          ${after && html`<a class="button small" href="#/">← Newest</a>`}
          ${next && html`<a class="button small" href=${link("/", { after: next })}>Older →</a>`}
        </footer>
      `
    }
  `;
}
