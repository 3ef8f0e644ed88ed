// All that a view shows is in the address after the #, so that any of it can be shared as a link.

import { withQuery } from "./api.js";

export const link = (path, query) => `#${withQuery(path, query)}`;
export const jobLink = (job, query) => link(`/jobs/${job}`, query);
export const gameLink = ({ job, file, game, board, move }) =>
  link(`/jobs/${job}/games/${game ?? board}`, { file, move });

export function current() {
  const [, path, search] = /^#?([^?]*)\??(.*)$/.exec(location.hash);
  return { path: path || "/", query: Object.fromEntries(new URLSearchParams(search)) };
}

/** Record a change within the view, without drawing it afresh. */
export function remember(query) {
  try {
    history.replaceState(null, "", link(current().path, query));
  } catch {
    // Safari refuses rapid changes, such as those of a dragged slider.
  }
}

export function wholeNumber(text, least, most, otherwise) {
  const number = Number.parseInt(text, 10);
  return number >= least && number <= most ? number : otherwise;
}
