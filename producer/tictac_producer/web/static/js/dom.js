// Building elements. Strings only ever become text nodes, so nothing that a user wrote can become markup.

/** `h("a.button", {href}, "Open")`. Attributes and children that are null or false are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  return furnish(element, rest);
}

export function svg(tag, ...rest) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), rest);
}

function furnish(element, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(rest));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

// A control that is replaced between press and release loses its click, so its redrawing waits.
const CLICK_DELAY_MS = 50;
const postponed = new Map();
let pressed = null;

function release() {
  pressed = null;
  setTimeout(() => [...postponed].forEach(([element, children]) => fill(element, children)), CLICK_DELAY_MS);
}

addEventListener("pointerdown", (event) => (pressed = event.target.closest("a, button, tr")));
for (const type of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(type, release);

/** Replace an element's children. The keyboard's focus moves to the new child with the same `data-key`. */
export function fill(element, ...children) {
  if (element.contains(pressed)) {
    postponed.set(element, children);
    return;
  }
  postponed.delete(element);
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...present(children));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** A function that redraws `element` only when its data has changed, so that polling disturbs nobody. */
export function redrawing(element, draw) {
  let shown;
  return (...data) => {
    const next = JSON.stringify(data);
    if (next !== shown) fill(element, draw(...data));
    shown = next;
  };
}

export const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
