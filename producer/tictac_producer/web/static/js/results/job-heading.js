// A job's name, state and progress, and what can be done to it.

import { go, resultsLink } from "../address.js";
import { downloadLink, post, remove, withQuery } from "../api.js";
import { Button, FormField, JobProgress, StateBadge, Trail } from "../parts/controls.js";
import { Dialog } from "../parts/dialog.js";
import { Failure, Notes, Notice, Title } from "../parts/notices.js";
import { useAction, useResource } from "../requests.js";
import { useMayChange } from "../session.js";
import { chooseFiles } from "../uploads/dropped.js";
import { resend } from "../uploads/uploads.js";
import { html, useState } from "../view.js";
import {
  duration,
  isActive,
  isFruitless,
  isHalted,
  jobName,
  moment,
  number,
  percent,
  plural,
} from "../words.js";

const RELIED_ON = "Later submissions skipped files because this job holds them. Their games go too.";
const BUDGETS = { Quick: 50_000, Usual: 500_000, Deep: 5_000_000 };

export const ReportLink = ({ filters }) =>
  html`<a class="button" download="" href=${downloadLink("api/report", filters)}>↓ Report</a>`;

export const startReview = (job, asked) =>
  post(withQuery(`api/jobs/${job}/review`, asked)).catch((error) => {
    throw error.code === "job_not_ready"
      ? new Error("the job’s games must all be judged first: Retry does that")
      : error;
  });

/** `filters` are those of its games. `onChange` is called after each action. */
export function JobHeading({ job, filters, onChange }) {
  const path = `api/jobs/${job.job}`;
  const mayChange = useMayChange(job);
  const action = useAction();
  const [asking, setAsking] = useState(null);
  const act = (task) => action.run(() => task().finally(onChange));

  async function retry() {
    if (job.input_complete) await post(`${path}/retry`);
    else if (!(await resend(job.job))) setAsking("input");
  }

  const button = (text, onClick) => html`<${Button} enabled=${!action.busy} onClick=${onClick}>${text}<//>`;
  const steering = [
    isActive(job) && button("Cancel", () => act(() => post(`${path}/cancel`))),
    isHalted(job) && button("Retry", () => act(retry)),
    // A job whose review was cancelled can be given another.
    !isActive(job) && job.input_complete && job.verdicts > 0 && button("Review", () => setAsking("review")),
    button("Delete", () => setAsking("delete")),
  ];
  const onClose = () => setAsking(null);
  return html`
    <header class="heading">
      <${Trail} steps=${[["#/", "Jobs"]]} />
      <div class="row spread">
        <div class="row"><${Title}>${jobName(job)}<//><${StateBadge} job=${job} /></div>
        <div class="row">
          ${job.verdicts + job.moves > 0 && html`<${ReportLink} filters=${{ job: job.job, ...filters }} />`}
          ${mayChange && steering}
        </div>
      </div>
      <p class="muted">${summary(job)}</p>
      ${
        isActive(job) &&
        html`
          <div class="row tight progress">
            <${JobProgress} job=${job} /><span class="muted">${outlook(job)}</span>
          </div>
        `
      }
      <${Failure} ...${action} />
      <${Notes} notices=${action.result?.notices ?? []} />
      <${Trouble} job=${job} />
      ${
        asking === "review" &&
        html`
          <${ReviewDialog} filters=${filters} onClose=${onClose}
            onAgree=${(asked) => act(() => startReview(job.job, asked))} />
        `
      }
      ${
        asking === "input" &&
        html`
          <${Dialog} question="Send the input again?" verb="Choose files" onClose=${onClose}
            onAgree=${() => chooseFiles()}>
            <p class="muted">
              Only part of it arrived. What is stored already is skipped, so each game counts once.
            </p>
          <//>
        `
      }
      ${
        asking === "delete" &&
        html`
          <${Dialog} question="Delete job ${job.job}?" verb="Delete" refusal="Keep it" danger onClose=${onClose}
            onAgree=${() => action.run(() => remove(path).then(() => go("#/", `Job ${job.job} is deleted.`)))}>
            <p class="muted">Its input and all its results are removed for good.</p>
            ${job.relied_on && html`<${Notice} kind="warning">${RELIED_ON}<//>`}
          <//>
        `
      }
    </header>
  `;
}

function summary(job) {
  const counts = { game: job.verdicts, board: job.moves, reject: job.rejects };
  const found = job.mistakes ? plural(job.mistakes, "mistake") : "no mistake found";
  return [
    `Job ${job.job}`,
    ...Object.entries(counts).flatMap(([noun, count]) => (count ? plural(count, noun) : [])),
    ...(job.files > 1 ? [plural(job.files, "file")] : []),
    ...(job.reviewed ? [`${number(job.reviewed)} reviewed, ${found}`] : []),
    ...(job.owner ? [`by ${job.owner}`] : []),
    moment(job.created_at),
  ].join(" · ");
}

function outlook({ state, progress, seconds_left: left }) {
  if (state === "queued") return "Waiting for a worker";
  if (progress === null) return "Still receiving";
  return left === null ? percent(progress) : `${percent(progress)}, about ${duration(left)} left`;
}

function Trouble({ job }) {
  if (job.superseded_by) {
    const link = html`<a href=${resultsLink(job.superseded_by)}>job ${job.superseded_by}</a>`;
    return html`<${Notice}>Its files were superseded by ${link}.<//>`;
  }
  if (isHalted(job) && !job.input_complete) {
    return html`
      <${Notice} kind="warning">
        Only part of the input arrived, so these results are incomplete. Retry sends it again.
      <//>
    `;
  }
  if (job.state === "cancelled")
    return html`<${Notice}>Its work was cancelled. What is stored stays, and Retry does the rest.<//>`;
  if (job.error) return html`<${Failure} error=${{ message: job.error }} />`;
  const cause = job.rejects
    ? "Every record was refused: Rejects says why. Upload the file again to set how it is read."
    : "The input holds no games or boards.";
  return isFruitless(job) && html`<${Notice} kind="warning">${cause}<//>`;
}

function ReviewDialog({ filters, onAgree, onClose }) {
  const most = useResource("api/about").data?.max_nodes ?? Infinity;
  const [depth, setDepth] = useState("Usual");
  const isFiltered = Object.keys(filters).length > 0;
  const declared = {
    label: "Search",
    choices: Object.entries(BUDGETS).map(([name, nodes]) => [
      name,
      `${name}: a budget of ${number(Math.min(nodes, most))}`,
    ]),
    hint: "Up to 4×4, any budget finds every mistake.",
  };
  // Without a number, the server keeps the usual budget within its limit.
  const nodes = depth === "Usual" ? null : Math.min(BUDGETS[depth], most);
  return html`
    <${Dialog} question=${isFiltered ? "Review the filtered games?" : "Review all the games?"}
      verb="Start the review"
      onClose=${onClose} onAgree=${() => onAgree({ ...filters, nodes })}>
      <p class="muted">
        The engine looks for moves that provably worsened the outcome, and for the move at which
        each game was lost.
      </p>
      <${FormField} declared=${declared} value=${depth} onChange=${setDepth} />
    <//>
  `;
}
