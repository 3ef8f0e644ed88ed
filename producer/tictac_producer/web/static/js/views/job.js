// One job: its progress, its charts and its records.

import { remember } from "../address.js";
import { get, post, remove } from "../api.js";
import { overview } from "../charts/overview.js";
import { fill, h, redrawing } from "../dom.js";
import { confirmed, progressBar, stateBadge, trail } from "../parts/controls.js";
import { explorer } from "../parts/explorer.js";
import { failure } from "../parts/notices.js";
import { BRISK, CALM, poll } from "../polling.js";
import { duration, isActive, moment, percent, plural } from "../words.js";

export async function jobView({ ids: [number], query, signal }) {
  const path = `api/jobs/${number}`;
  const [header, notices] = [h("header.heading"), h("div")];
  const report = (error) => fill(notices, failure(error));
  const first = await get(path, {}, signal);
  let { chart, ...asked } = query;
  let counted;

  const records = explorer(first, asked, (next) => remember({ ...(asked = next), chart }), signal);
  const charts = overview(number, Number(chart), { onPick, onSize }, signal);
  const drawHeader = redrawing(header, (job) => heading(job, { steer, discard }));

  async function onPick(filters) {
    await records.ask({ tab: "verdicts", ...filters });
    records.element.scrollIntoView({ block: "start" });
  }

  function onSize(size, drawing) {
    remember({ ...asked, chart: (chart = size) });
    drawing.catch(report);
  }

  function steer(verb) {
    post(`${path}/${verb}`, undefined, signal).then(show).catch(report);
  }

  async function discard() {
    if (
      await confirmed(
        `Delete job ${number}?`,
        "Its input and all its results are removed for good.",
        "Delete",
      )
    ) {
      remove(path).then(() => (location.hash = "#/"), report);
    }
  }

  async function show(job) {
    const counts = [job.state, job.verdicts, job.moves, job.rejects].join();
    if (counts !== counted) await Promise.all([records.update(job), charts.update()]);
    counted = counts;
    drawHeader(job);
    return isActive(job) ? BRISK : CALM;
  }

  poll(async () => show(await get(path, {}, signal)), notices, signal, await show(first));
  return [header, notices, charts.element, records.element];
}

function heading(job, { steer, discard }) {
  const button = (text, onclick) =>
    h("button", { onclick, "data-key": text === "Delete" ? "delete" : "steer" }, text);
  const counts = [
    [job.verdicts, "game"],
    [job.moves, "board"],
    [job.rejects, "reject"],
    [job.files, "file"],
  ];
  const summary = counts.filter(([count]) => count).map(([count, noun]) => plural(count, noun));
  return [
    trail(["#/", "Jobs"]),
    h(
      "div.row.spread",
      h("div.row", h("h1", job.name), stateBadge(job.state)),
      h(
        "div.row",
        isActive(job) && button("Cancel", () => steer("cancel")),
        ["failed", "cancelled"].includes(job.state) && button("Retry", () => steer("retry")),
        button("Delete", discard),
      ),
    ),
    h("p.muted", [`Job ${job.job}`, ...summary, moment(job.created_at)].join(" · ")),
    isActive(job) &&
      h("div.row.tight.progress", progressBar(job.progress, "Progress"), h("span.muted", outlook(job))),
    job.error && failure({ message: job.error }),
  ];
}

function outlook({ state, progress, seconds_left: left }) {
  if (state === "queued") return "Waiting for a worker";
  if (progress === null) return "Still receiving";
  return left === null ? percent(progress) : `${percent(progress)}, about ${duration(left)} left`;
}
