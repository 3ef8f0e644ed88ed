// The first view: upload, the list of jobs, and the workers.

import { jobLink, link } from "../address.js";
import { get } from "../api.js";
import { h, redrawing } from "../dom.js";
import { cluster } from "../parts/cluster.js";
import { progressBar, stateBadge } from "../parts/controls.js";
import { empty } from "../parts/notices.js";
import { table } from "../parts/table.js";
import { uploader } from "../parts/uploader.js";
import { BRISK, CALM, poll } from "../polling.js";
import { isActive, moment, number } from "../words.js";

const PAGE = 20;

const count = (title, name, kind = "number") => ({
  title,
  kind,
  cell: (job) => (job[name] ? number(job[name]) : null),
});
const COLUMNS = [
  { title: "Job", kind: "name lead", cell: (job) => [h("span.muted", `${job.job} `), jobName(job)] },
  {
    title: "State",
    cell: (job) =>
      h("div.row.tight", stateBadge(job.state), isActive(job) && progressBar(job.progress, "Progress")),
  },
  count("Games", "verdicts"),
  count("Boards", "moves", "number minor"),
  count("Rejects", "rejects", "number minor"),
  { title: "Submitted", kind: "number minor", cell: (job) => moment(job.created_at) },
];

const jobName = (job) => h("a", { href: jobLink(job.job), "data-key": job.job }, job.name);

export async function homeView({ query, signal }) {
  const [notices, jobs, workers] = [h("div"), h("section.card.flush"), h("aside.card.cluster")];
  const drawJobs = redrawing(jobs, (page) => jobList(page, query.after));
  const drawCluster = redrawing(workers, cluster);

  async function update() {
    const [page, alive, queues] = await Promise.all([
      get("api/jobs", { order: "newest", limit: PAGE, after: query.after }, signal),
      get("api/workers", {}, signal),
      get("api/queues", {}, signal),
    ]);
    drawJobs(page);
    drawCluster(alive.records, queues.records);
    return page.records.some(isActive) ? BRISK : CALM;
  }

  const [about] = await Promise.all([get("api/about", {}, signal), update()]);
  poll(update, notices, signal);
  return [
    h(
      "header",
      h("h1", "Jobs"),
      h("p.muted", "Judge archives of noughts and crosses, and find the best tile on any board."),
    ),
    notices,
    h("div.home", uploader(about, signal), jobs, workers),
  ];
}

function jobList({ records, next }, after) {
  const example = h("code", "3 5 9 3 7 8 2 4 6 1");
  const advice = [
    "Upload a file with one game a line: the size, then the sectors in the order taken, as in ",
    example,
    ".",
  ];
  return [
    records.length ? table("Jobs", COLUMNS, records) : empty(after ? "No older jobs" : "No jobs yet", advice),
    (after || next) &&
      h(
        "footer.row",
        after && h("a.button.small", { href: "#/" }, "← Newest"),
        next && h("a.button.small", { href: link("/", { after: next }) }, "Older →"),
      ),
  ];
}
