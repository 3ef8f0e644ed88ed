// One job and its results, or the results of all jobs.

import { DeadEnd, Loading, Title, sentence } from "../parts/notices.js";
import { BRISK, CALM, useResource } from "../requests.js";
import { JobHeading, ReportLink } from "../results/job-heading.js";
import { Match } from "../results/match.js";
import { Results, gameFilters } from "../results/tabs.js";
import { html, useState } from "../view.js";
import { isActive } from "../words.js";

const versionOf = (job) =>
  [job.job, job.state, job.verdicts, job.moves, job.rejects, job.mistakes, job.reviewed].join();

export function Job({ ids: [number], query }) {
  const [actions, setActions] = useState(0);
  const { data: job, error } = useResource(`api/jobs/${number}`, {
    version: actions,
    every: (found) => (isActive(found) ? BRISK : CALM),
  });
  if (error)
    return html`<${DeadEnd}>${sentence(error)}${error.status === 404 && " It may have been deleted."}<//>`;
  if (!job) return html`<${Loading} />`;
  return html`
    <${JobHeading} job=${job} filters=${gameFilters(query, job)}
      onChange=${() => setActions((count) => count + 1)} />
    <${Match} job=${job} version=${versionOf(job)} />
    <${Results} path="/jobs/${number}" query=${query} job=${job} version=${versionOf(job)} />
  `;
}

export function Explore({ query }) {
  const newest = useResource("api/jobs?order=newest&limit=20", { every: () => CALM });
  const version = newest.data?.records.map(versionOf).join();
  return html`
    <header class="row spread">
      <div>
        <${Title}>All jobs<//>
        <p class="muted">The games, players and openings of everything that is stored.</p>
      </div>
      <${ReportLink} filters=${gameFilters(query)} />
    </header>
    ${newest.data ? html`<${Results} path="/explore" query=${query} version=${version} />` : html`<${Loading} />`}
  `;
}
