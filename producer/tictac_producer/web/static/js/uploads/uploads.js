// The uploads of this tab. They go on, and stay in sight, whichever view is shown.
//
// An upload is {id, name, blob, members, options, replaces, stage, key, sent, job, spared, error}. Its stage goes
// from "draft" through "sending" and perhaps "replacing" or "stopping" to "stored", "stopped" or "failed". It is
// sent with an idempotency key that follows from its content, so a repeat takes the place of one that broke off.

import { HOME, address, go, resultsLink } from "../address.js";
import { get, remove, upload, withQuery } from "../api.js";
import { createStore } from "../store.js";
import { isActive, isFruitless } from "../words.js";
import { bundle, fingerprint } from "./bundle.js";

const WATCH_MS = 400;

export const uploads = createStore([]);
const transfers = new Map(); // for each upload under way: {ending, done}
let lastId = 0;

const find = (id) => uploads.get().find((each) => each.id === id);
const isStopping = (id) => find(id)?.stage === "stopping";
const isGood = (job) => job?.state === "done" && !isFruitless(job);
const pause = () => new Promise((resolve) => setTimeout(resolve, WATCH_MS));
const atHome = () => HOME.test(address.get().path);

export const isUnderWay = ({ stage }) => ["sending", "replacing", "stopping"].includes(stage);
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

const jobsUnder = async (prefix) =>
  (await get(withQuery("api/jobs", { key_prefix: prefix, order: "newest" }))).records;
const jobOf = async (key) => (await jobsUnder(key)).find((job) => job.idempotency_key === key);

/** Resolves to {key, stored, broken}: a key to send it with, a job that holds it all, and one that has a part. */
export async function identify(draft) {
  const prefix = `${await fingerprint(draft)}-after-`;
  const copies = await jobsUnder(prefix);
  const stored = copies.find(isGood) ?? copies.find((job) => job.input_complete);
  const broken = copies.find((job) => !job.input_complete);
  return { key: broken?.idempotency_key ?? prefix + (copies[0]?.job ?? 0), stored, broken };
}

/** The options of an upload that broke off, which outlast a reload. */
export const optionsSentWith = (key) => JSON.parse(localStorage.getItem(key));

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

async function transfer(entry, ending) {
  const { id, key, options, replaces } = entry;
  localStorage.setItem(key, JSON.stringify(options));
  const { stored, error, job } = await watched(entry, ending);
  if (error && !isStopping(id)) throw failure(error, job);
  localStorage.removeItem(key);

  const spared = replaces && !isStopping(id) && !(await replace(replaces, stored, id, ending.signal));
  if (isStopping(id)) {
    if (stored ?? job) await deleteJob((stored ?? job).job);
    return change(id, { stage: "stopped", job: null });
  }
  change(id, { stage: "stored", job: stored, spared });
  const othersWait = uploads.get().some((each) => isUnderWay(each) || each.stage === "draft");
  if (spared || othersWait || !atHome()) return;
  discard(id);
  go(resultsLink(stored.job));
}

/**
 * Delete job `old` once the job `stored` is done and holds a game or a board, or at once if `old` holds none.
 * Resolves to whether it is gone.
 */
async function replace(old, stored, id, signal) {
  const status = (job) => get(`api/jobs/${job}`, signal).catch(unlessGone);
  change(id, { stage: "replacing", job: stored });
  while (!isStopping(id)) {
    try {
      const [before, after] = await Promise.all([status(old), status(stored.job)]);
      if (!before || isFruitless(before) || isGood(after)) {
        if (isStopping(id)) break;
        change(id, { stage: "stored" }); // from here on, a Stop would delete both jobs
        await deleteJob(old);
        return true;
      }
      if (!after || !isActive(after)) break;
    } catch (error) {
      if (!error.transient) throw error;
    }
    await pause();
  }
  return false;
}

/**
 * Send it while watching its job. Resolves to {stored} or {error}, with the `job` as it was last seen.
 * The server reads on long after the last byte is sent, so even a Stop must wait until there is a job.
 */
async function watched({ id, name, blob, options, key }, ending) {
  const earlier = await jobOf(key);
  const onProgress = (sent) => change(id, { sent });
  const answer = upload(blob, { ...options, file: name }, key, onProgress, ending.signal).then(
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
