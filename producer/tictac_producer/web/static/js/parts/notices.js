// What is shown in place of content: that there is none, or that something went wrong.

import { h } from "../dom.js";
import { capital } from "../words.js";

export const sentence = (error) => `${capital(error.message)}.`;

/** Nothing for a request that was called off on purpose. */
export function failure(error) {
  return error.name === "AbortError" ? null : h("p.notice", { role: "alert" }, sentence(error));
}

export function empty(title, advice, action) {
  return h("div.empty", title instanceof Node ? title : h("h3", title), h("p", advice), action);
}
