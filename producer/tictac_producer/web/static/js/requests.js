// Hooks that tie requests to a component. A resource is what it shows, and an action what the user asks for.

import { get, post } from "./api.js";
import { createStore } from "./store.js";
import { useLayoutEffect, useRef, useState } from "./view.js";

export const [BRISK, CALM] = [600, 4000];
const [TYPING, RETRY] = [250, 1500];

/** The problems of the resources that are waiting for the server to come back. */
export const outages = createStore([]);

let typedAt = -Infinity;
addEventListener("input", (event) => event.inputType && (typedAt = performance.now()), { capture: true });

/**
 * Load `url`, unless it is empty, for as long as the component is shown. Returns {data, error, previous, again}.
 * `data` and `error` always belong to the present request, and `previous` is the last data of any.
 * `again()` forgets them, and asks anew.
 *
 * A `body` makes it a POST, and `load(signal)` takes the request's place. It loads again when `version`
 * changes, after `every(data)` ms, and until an outage is over.
 */
export function useResource(url, { body, load, version, every } = {}) {
  const key = url ? JSON.stringify([url, body]) : null;
  const [round, setRound] = useState(0);
  const [last, setLast] = useState({});

  useLayoutEffect(() => {
    if (!key) return;
    const leaving = new AbortController();
    const { signal } = leaving;
    async function ask() {
      const started = performance.now();
      const answer = await (load?.(signal) ?? (body ? post(url, body, signal) : get(url, signal))).then(
        (data) => ({ data, previous: data }),
        (error) => ({ error }),
      );
      if (signal.aborted) return;
      const asked = { key, round, version, took: performance.now() - started };
      setLast((old) => {
        const kept = old.key === key && answer.error?.transient ? old.data : undefined;
        return { ...asked, data: kept, previous: old.previous, ...answer };
      });
    }
    const timer = setTimeout(ask, typedAt + TYPING - performance.now());
    return () => (clearTimeout(timer), leaving.abort());
  }, [key, round]);

  const { data, error } = last.key === key ? last : {};
  const outage = error?.transient ? error : null;

  // A slow answer is never cut short for a newer one, and leaves the server as long a rest as it took.
  let pause = null;
  if (last.key === key && last.round === round) {
    if (outage) pause = RETRY;
    else if (last.version !== version) pause = last.took;
    else if (data && every) pause = every(data);
  }
  useLayoutEffect(() => {
    const timer = pause === null ? null : setTimeout(() => setRound(round + 1), pause);
    return () => clearTimeout(timer);
  }, [pause, last]);

  useLayoutEffect(() => {
    if (!outage) return;
    outages.set([...outages.get(), outage]);
    return () => outages.set(outages.get().filter((each) => each !== outage));
  }, [outage]);

  const again = () => (setLast({ previous: last.previous }), setRound(round + 1));
  return { data, error: outage ? undefined : error, previous: last.previous, again };
}

/** Returns {run, busy, result, error, dismiss}. One task runs at a time, and its end stays until the next. */
export function useAction() {
  const [state, setState] = useState({});
  const running = useRef(false);
  async function run(task) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    setState(
      await task().then(
        (result) => ({ result }),
        (error) => ({ error }),
      ),
    );
    running.current = false;
  }
  return { ...state, run, dismiss: () => setState({}) };
}
