// The uploads of this tab. They go on, and stay in sight, whichever view is shown.
//
// An upload is {id, name, blob, loose, members, options, isEdited, hasInherited, how, stage, key, sent, job,
// notices, error}. Its stage goes from "draft" through "sending" and perhaps "stopping" to "stored", "stopped",
// "unstopped" or "failed". The server decides what is new of it, and `how` may ask for {again} or {replace}.
// Its idempotency key finds its job while it is sent.

import { HOME, address, go, resultsLink } from "../address.js";
import { get, remove, upload, withQuery } from "../api.js";
import { createStore } from "../store.js";
import { bundle, causeOf } from "./bundle.js";

const WATCH_MS = 400;

export const uploads = createStore([]);
const transfers = new Map(); // for each upload under way: {ending, done}
let lastId = 0;

export const find = (id) => uploads.get().find((each) => each.id === id);
const isStopping = (id) => find(id)?.stage === "stopping";
const pause = () => new Promise((resolve) => setTimeout(resolve, WATCH_MS));
const atHome = () => HOME.test(address.get().path);

export const isUnderWay = ({ stage }) => ["sending", "stopping"].includes(stage);
export const change = (id, changes) =>
  uploads.set(uploads.get().map((each) => (each.id === id ? { ...each, ...changes } : each)));
export const discard = (id) => uploads.set(uploads.get().filter((each) => each.id !== id));

addEventListener("beforeunload", (event) => transfers.size && event.preventDefault());

/** Returns its id. */
export function addUpload(members, more) {
  uploads.set([
    ...uploads.get(),
    { id: ++lastId, ...bundle(members), members, options: {}, stage: "draft", ...more },
  ]);
  if (!atHome()) go("#/");
  return lastId;
}

export function forgetUploads() {
  transfers.forEach(({ ending }) => ending.abort());
  uploads.set([]);
}

const jobOf = async (key) => (await get(withQuery("api/jobs", { key_prefix: key }))).records[0];
const newKey = () =>
  `page-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(16).padStart(16, "0")}`;

export function send(id, key = find(id).key ?? newKey()) {
  if (transfers.has(id)) return;
  const ending = new AbortController();
  const isEarlierTry = (each) => each.id !== id && each.name === find(id).name && each.stage === "failed";
  uploads.set(uploads.get().filter((each) => !isEarlierTry(each)));
  change(id, { stage: "sending", key, sent: 0, job: null, error: null, notices: [] });
  const done = transfer(find(id), ending)
    .catch(async (error) =>
      change(id, { stage: "failed", error: await causeOf(error, find(id)?.members ?? []) }),
    )
    .finally(() => transfers.delete(id));
  transfers.set(id, { ending, done });
}

export function stop(id) {
  change(id, { stage: "stopping" }); // which a transfer heeds by itself
  if (!transfers.has(id)) withdraw(find(id));
}

async function withdraw({ id, key }) {
  try {
    const own = await jobOf(key); // the answer may name an earlier job, which holds the files already
    if (own) await deleteJob(own.job);
    change(id, { stage: "stopped", job: null });
  } catch (error) {
    change(id, { stage: "unstopped", error });
  }
}

/** Send again the upload whose input broke off in this job. Resolves to whether this tab still has it. */
export async function resend(job) {
  for (const { id, key } of uploads.get()) {
    if (!key || (await jobOf(key))?.job !== job) continue;
    transfers.get(id)?.ending.abort();
    await transfers.get(id)?.done;
    go("#/");
    send(id);
    return true;
  }
  return false;
}

async function transfer(entry, ending) {
  const { id } = entry;
  const { stored, error, job } = await watched(entry, ending);
  if (isStopping(id)) return withdraw(entry);
  if (error && error.code !== "nothing_usable") throw failure(error, job);

  const { job: number, notices } = stored ?? error;
  change(id, { stage: "stored", job: { job: number }, notices });
  const othersWait = uploads.get().some((each) => isUnderWay(each) || each.stage === "draft");
  if (othersWait || !atHome()) return;
  if (!notices.length) discard(id);
  go(resultsLink(number));
}

/**
 * Send it while watching its job. Resolves to {stored} or {error}, with the `job` as it was last seen.
 * The server reads on long after the last byte is sent, so even a Stop must wait until there is a job.
 */
async function watched({ id, name, blob, loose, options, how, key }, ending) {
  const earlier = await jobOf(key);
  const onProgress = (sent) => change(id, { sent });
  const asked = { ...options, ...how, name: options.name?.trim(), file: name, loose };
  const answer = upload(blob, asked, key, onProgress, ending.signal).then(
    (stored) => ({ stored }),
    (error) => ({ error }),
  );
  let result, job;
  while (!result) {
    result = await Promise.race([answer, pause()]);
    try {
      const [seen, found] = [job, await jobOf(key)];
      job = found?.job === earlier?.job ? undefined : found;
      if (job ? isStopping(id) || job.state === "cancelled" : seen) ending.abort();
      change(id, { job });
    } catch {
      if (isStopping(id)) ending.abort();
    }
  }
  return { ...result, job };
}

function failure(error, job) {
  if (job?.state === "cancelled")
    return new Error(`job ${job.job} was cancelled before all of it had arrived`);
  return error.name === "AbortError" ? new Error("its job was deleted") : error;
}

const deleteJob = (job) => remove(`api/jobs/${job}`).catch(unlessGone);

function unlessGone(error) {
  if (error.status !== 404) throw error;
}
