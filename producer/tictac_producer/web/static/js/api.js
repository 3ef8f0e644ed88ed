// Calls to the service. Paths are relative, so the page also works below a proxy's prefix.

export class Problem extends Error {
  /** A status of 0 means that no answer came. */
  constructor(status, body) {
    const silence = "the server does not answer. Check that tictac serve is still running";
    super(body?.message ?? (status ? `the server could not do that (status ${status})` : silence));
    Object.assign(this, {
      status,
      code: body?.code,
      field: body?.field,
      job: body?.job,
      notices: body?.notices,
    });
  }

  /** Whether asking again may help. */
  get transient() {
    return [0, 502, 503, 504].includes(this.status);
  }
}

/** As [name, value] pairs. A list repeats its parameter, and those without a value are left out. */
const pairsOf = (parameters) =>
  Object.entries(parameters)
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => value != null && value !== "" && value !== false);

export function withQuery(path, parameters = {}) {
  const given = pairsOf(parameters);
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

// The cookie admits nobody without this {key, id}, which other ports of the host cannot read.
export const SESSION = `session ${new URL(".", location).pathname}`;
const session = () => JSON.parse(localStorage.getItem(SESSION)) ?? {};

export const sessionHeaders = () => (session().key ? { "Tictac-Session": session().key } : {});

/** The address for a link that downloads something. */
export const downloadLink = (path, parameters) => withQuery(path, { ...parameters, session: session().id });

export const get = (url, signal) => call(url, { signal });
export const remove = (url) => call(url, { method: "DELETE" });

/** A Blob is sent as it is, and anything else as JSON. */
const sender = (method) => (url, body, signal) => {
  const raw = body instanceof Blob;
  const headers = { "Content-Type": raw ? "application/octet-stream" : "application/json" };
  return call(url, { method, body: raw ? body : JSON.stringify(body), headers, signal });
};
export const [post, put] = ["POST", "PUT"].map(sender);

/** A field may be a File. */
export function postForm(url, fields) {
  const body = new FormData();
  pairsOf(fields).forEach((pair) => body.append(...pair));
  return call(url, { method: "POST", body });
}

async function call(url, options) {
  const headers = { ...options.headers, ...sessionHeaders() };
  const response = await fetch(url, { ...options, headers }).catch(() => null);
  const body = await response?.json().catch(() => null);
  options.signal?.throwIfAborted();
  const brokeOff = response?.ok && response.status !== 204 && body === null;
  const notices = JSON.parse(response?.headers.get("Tictac-Notices") ?? "null");
  return checked(brokeOff ? 0 : (response?.status ?? 0), notices ? { ...body, notices } : body);
}

function checked(status, body) {
  if (status === 401) dispatchEvent(new Event("unauthorized"));
  if (!status || status >= 400) throw new Problem(status, body);
  return body;
}

/** Resolves to the job that holds it, with `notices`. Only XMLHttpRequest tells how much has been sent. */
export async function upload(blob, options, key, onProgress, signal) {
  const request = new XMLHttpRequest();
  request.open("POST", withQuery("api/jobs", options));
  const headers = { "Content-Type": "application/octet-stream", "Idempotency-Key": key, ...sessionHeaders() };
  Object.entries(headers).forEach((header) => request.setRequestHeader(...header));
  request.responseType = "json";
  request.upload.onprogress = (event) => onProgress(event.loaded);
  signal.addEventListener("abort", () => request.abort());
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(blob);
  });
  signal.throwIfAborted();
  return checked(request.status, request.response);
}
