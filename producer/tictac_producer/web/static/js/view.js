// Preact, with templates in place of JSX. A string only ever becomes a text node or an attribute's value,
// so nothing that a user wrote can become markup. A line break in a template is no space.

import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export { useContext, useId, useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
export { createContext, render } from "../vendor/preact.js";

export const html = htm.bind(h);
export const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** Such keys are the browser's: Alt+Left goes back. */
export const isModified = (event) => event.altKey || event.ctrlKey || event.metaKey;
