// Who is working, and how much waits.

import { useResource } from "../requests.js";
import { html, range } from "../view.js";
import { capital, duration, number, plural } from "../words.js";
import { Loaded } from "./notices.js";

const MOST_SLOTS_DRAWN = 32;

/** It is brought up to date after `pause` ms. */
export function Cluster({ pause }) {
  const workers = useResource("api/workers", { every: () => pause });
  const queues = useResource("api/queues", { every: () => pause });
  const nobody = html`
    <p>No worker is alive, so jobs wait. Run <code>tictac worker</code> with this server’s settings.</p>
  `;
  return html`
    <aside class="card cluster">
      <${Loaded} of=${[workers, queues]}>
        ${(alive, waiting) => html`
          <h2>Workers</h2>
          ${alive.records.length ? html`<ul class="plain">${alive.records.map(worker)}</ul>` : nobody}
          <h2>Queues</h2>
          <ul class="plain">${waiting.records.map(queue)}</ul>
        `}
      <//>
    </aside>
  `;
}

function worker({ worker: name, concurrency, doing, records_per_second: pace }) {
  const slots = range(1, Math.min(concurrency, MOST_SLOTS_DRAWN)).map(
    (slot) => html`<i data-busy=${slot <= doing.length || null} />`,
  );
  const work = doing.length ? `${doing.length} of ${concurrency} busy` : "Idle";
  return html`
    <li title=${doing.join(", ")}>
      <div class="row spread"><strong>${name}</strong><span class="slots">${slots}</span></div>
      <span class="muted">
        ${work}${doing.length > 0 && pace >= 1 && ` · ${number(Math.round(pace))} records a second`}
      </span>
    </li>
  `;
}

function queue({ queue: name, waiting, running, parked, oldest_waiting_seconds: age }) {
  const parts = [
    waiting && `${plural(waiting, "chunk")} waiting, for up to ${duration(age)}`,
    running && `${number(running)} running`,
    parked && `${number(parked)} parked`,
  ];
  const state = parts.filter(Boolean).join(" · ") || "Empty";
  return html`
    <li class="row spread"><strong>${capital(name)}</strong><span class="muted">${state}</span></li>
  `;
}
