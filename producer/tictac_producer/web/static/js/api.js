// Calls to the service. Paths are relative, so the page also works below a proxy's prefix.

export class Problem extends Error {
  constructor(status, body) {
    super(body?.message ?? `the server answered with status ${status}`);
    this.status = status;
  }
}

const unreachable = () =>
  new Problem(0, { message: "the server does not answer. Check that tictac serve is still running" });

/** Parameters without a value are left out. */
export function withQuery(path, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const get = (path, parameters, signal) => call(withQuery(path, parameters), { signal });
export const remove = (path) => call(path, { method: "DELETE" });
export const post = (path, body, signal) =>
  call(path, {
    method: "POST",
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json" },
    signal,
  });

async function call(url, options) {
  const response = await fetch(url, options).catch(() => null);
  const body = await response?.json().catch(() => null);
  options.signal?.throwIfAborted();
  if (!response) throw unreachable();
  return checked(response.status, body);
}

function checked(status, body) {
  if (status === 401) dispatchEvent(new Event("signedout"));
  if (status >= 400) throw new Problem(status, body);
  return body;
}

/** Resolves to the new job. Only XMLHttpRequest tells how much has been sent. */
export async function upload(blob, options, onProgress, signal) {
  const request = new XMLHttpRequest();
  request.open("POST", withQuery("api/jobs", options));
  request.setRequestHeader("Content-Type", "application/octet-stream");
  request.responseType = "json";
  request.upload.onprogress = (event) => onProgress(event.loaded);
  signal.addEventListener("abort", () => request.abort());
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(blob);
  });
  signal.throwIfAborted();
  if (!request.status) throw unreachable();
  return checked(request.status, request.response);
}
