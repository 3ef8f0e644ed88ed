// The uploads of this tab. They go on, and stay in sight, whichever view is shown.
//
// An upload is {id, name, blob, members, options, replaces, stage, key, sent, job, error}. Its stage goes from
// "draft" through "sending" and perhaps "stopping" to "stored", "stopped" or "failed". It is sent with an
// idempotency key that follows from its content, so a repeat takes the place of one that broke off.

import { address, go, resultsLink } from "../address.js";
import { get, remove, upload, withQuery } from "../api.js";
import { createStore } from "../store.js";
import { bundle, fingerprint } from "./bundle.js";

const WATCH_MS = 400;

export const uploads = createStore([]);
const transfers = new Map(); // for each upload under way: {ending, done}
let lastId = 0;

const find = (id) => uploads.get().find((each) => each.id === id);
const atHome = () => /^\/(jobs)?$/.test(address.get().path);

export const isUnderWay = ({ stage }) => stage === "sending" || stage === "stopping";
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

const jobOf = async (key) => (await get(withQuery("api/jobs", { key }))).records[0];

/** Resolves to {key, stored, broken}: a key to send it with, a job that holds it all, and one that has a part. */
export async function identify(draft) {
  const print = await fingerprint(draft);
  for (let copy = 1, stored; ; copy++) {
    const key = `${print}-${copy}`;
    const job = await jobOf(key);
    if (!job?.input_complete) return { key, stored, broken: job };
    stored = job;
  }
}

export function send(id, key = find(id).key) {
  if (transfers.has(id)) return;
  const ending = new AbortController();
  uploads.set(uploads.get().filter((each) => each.id === id || each.key !== key || isUnderWay(each)));
  change(id, { stage: "sending", key, sent: 0, job: null, error: null });
  const done = transfer(find(id), ending)
    .catch((error) => change(id, { stage: "failed", error }))
    .finally(() => transfers.delete(id));
  transfers.set(id, { ending, done });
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

async function transfer({ id, name, blob, options, key, replaces }, ending) {
  const earlier = await jobOf(key);
  const ownJob = async () => [await jobOf(key)].find((job) => job && job.job !== earlier?.job);
  const isStopping = () => find(id)?.stage === "stopping";
  const answer = upload(
    blob,
    { ...options, file: name },
    key,
    (sent) => change(id, { sent }),
    ending.signal,
  ).then(
    (job) => ({ job }),
    (error) => ({ error }),
  );

  // The server reads long after the last byte is sent, so stopping must wait for the job, and delete it.
  let result, job;
  while (!result) {
    result = await Promise.race([answer, new Promise((resolve) => setTimeout(resolve, WATCH_MS))]);
    const seen = job;
    job = await ownJob().catch(() => (isStopping() && ending.abort(), job));
    change(id, { job });
    if ((job && isStopping()) || job?.state === "cancelled" || (seen && !job)) ending.abort();
  }

  if (isStopping()) {
    if (job) await remove(`api/jobs/${job.job}`);
    change(id, { stage: "stopped", job: null });
  } else if (result.error) {
    const cause =
      job?.state === "cancelled"
        ? `job ${job.job} was cancelled before all of it had arrived`
        : "its job was deleted";
    throw job?.state === "cancelled" || ending.signal.aborted ? new Error(cause) : result.error;
  } else {
    if (replaces)
      await remove(`api/jobs/${replaces}`).catch((error) => error.status === 404 || Promise.reject(error));
    change(id, { stage: "stored", job: result.job });
    if (
      atHome() &&
      uploads.get().every((each) => each.id === id || !(isUnderWay(each) || each.stage === "draft"))
    ) {
      discard(id);
      go(resultsLink(result.job.job));
    }
  }
}
