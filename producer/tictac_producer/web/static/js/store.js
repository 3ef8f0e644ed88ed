// State that outlives a view.

import { useLayoutEffect, useState } from "./view.js";

/** `use` is a hook, which redraws its component whenever the value is set. */
export function createStore(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      listeners.forEach((listener) => listener(next));
    },
    use() {
      const [, redraw] = useState(value);
      useLayoutEffect(() => {
        listeners.add(redraw);
        redraw(value);
        return () => listeners.delete(redraw);
      }, []);
      return value;
    },
  };
}
