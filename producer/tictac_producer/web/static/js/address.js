// All that a view shows is in the address after the #, so any of it can be shared, reloaded or gone back to.

import { withQuery } from "./api.js";
import { createStore } from "./store.js";
import { playerOf } from "./words.js";

export const HOME = /^\/(?:jobs\/?)?$/;

export const link = (path, query) => `#${withQuery(path, query)}`;

/** Without a job, the results of all jobs. */
export const resultsLink = (job, query) => link(job ? `/jobs/${job}` : "/explore", query);

export const recordLink = ({ job, file, file_number, game, board, move, mistake, after }) =>
  link(`/jobs/${job}/games/${game ?? board}`, { file, file_number, move, mistake, after });

/** To play on against the engine, as the side to move. */
export const playLink = ({ size, k, variant }, moves) =>
  link("/play", { size, k, variant, you: playerOf(moves.length + 1), moves: moves.join("-") });

/** The present view, or that of `href`, with some of its parameters changed. */
export function linkWith(changes, href) {
  const { path, query } = href ? parse(href) : address.get();
  return link(path, { ...query, ...changes });
}

function parse(href) {
  const [, path, search] = /^#?([^?]*)\??(.*)$/.exec(href);
  const parameters = new URLSearchParams(search);
  return { path: path || "/", query: { ...Object.fromEntries(parameters), tag: parameters.getAll("tag") } };
}

export const address = createStore(parse(location.hash));
addEventListener("hashchange", () => address.set(parse(location.hash)));

function visit(method, href, news) {
  address.set({ ...parse(href), news });
  try {
    history[method](null, "", href);
  } catch {
    // Safari refuses rapid changes, such as those of a dragged slider.
  }
}

/** A step that the browser's Back undoes. `news` is shown there until the next. */
export const go = (href, news) => visit("pushState", href, news);

/** A change too small for a step of its own, such as a typed letter. */
export const amend = (changes) => visit("replaceState", linkWith(changes));

/** Moves or cursors, which an address joins with a sign. */
export const listed = (text, sign = "-") => (text ? text.split(sign) : []);

export function wholeNumber(text, least, most, otherwise) {
  return /^\d+$/.test(text) && text >= least && text <= most ? Number(text) : otherwise;
}
