// Who is working, and how much waits.

import { h, range } from "../dom.js";
import { capital, duration, number, plural } from "../words.js";
import { empty } from "./notices.js";

const MOST_SLOTS_DRAWN = 32;

export function cluster(workers, queues) {
  const advice = [
    "Jobs wait until one starts. Run ",
    h("code", "tictac worker"),
    " with this server’s settings.",
  ];
  return [
    h("h2", "Workers"),
    workers.length ? h("ul.plain", workers.map(worker)) : empty("No worker is alive", advice),
    h("h2", "Queues"),
    h("ul.plain", queues.map(queue)),
  ];
}

function worker({ worker: name, concurrency, doing, records_per_second: pace }) {
  const slots = range(1, Math.min(concurrency, MOST_SLOTS_DRAWN)).map((slot) =>
    h("i", { "data-busy": slot <= doing.length }),
  );
  const work = doing.length ? `${doing.length} of ${concurrency} busy` : "Idle";
  return h(
    "li",
    { title: doing.join(", ") },
    h("div.row.spread", h("strong", name), h("span.slots", slots)),
    h("span.muted", work, doing.length > 0 && pace >= 1 && ` · ${number(Math.round(pace))} records a second`),
  );
}

function queue({ queue: name, waiting, running, parked, oldest_waiting_seconds: age }) {
  const parts = [
    waiting && `${plural(waiting, "chunk")} waiting, for up to ${duration(age)}`,
    running && `${number(running)} running`,
    parked && `${number(parked)} parked`,
  ];
  return h(
    "li.row.spread",
    h("strong", capital(name)),
    h("span.muted", parts.filter(Boolean).join(" · ") || "Empty"),
  );
}
