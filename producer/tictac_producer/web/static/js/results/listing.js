// A listing is {kind, parameters, cursors, move}: what is asked for, the cursor of each page up to the present
// one, and the move at which its games open. The last one shown is kept, so that a record knows its neighbours.

import { listed } from "../address.js";
import { get, withQuery } from "../api.js";

export const NOUNS = { verdicts: "game", moves: "board", mistakes: "mistake", rejects: "reject" };
const PAGE = 25;

export const pageUrl = ({ kind, parameters, cursors }) =>
  withQuery(`api/${kind}`, { ...parameters, limit: PAGE, after: cursors.at(-1) });

/** A page's records, each with all that `recordLink` takes. */
export const linkedRows = ({ records, file_numbers: files }, { cursors, move }) =>
  records.map((record, at) => ({
    move,
    ...record,
    file_number: files[at],
    mistake: record.move,
    after: cursors.join("."),
  }));

/** `href` is the view that shows it. */
export const keepListing = (listing, href) =>
  sessionStorage.setItem("listing", JSON.stringify({ ...listing, href }));
export const lastListing = () => JSON.parse(sessionStorage.getItem("listing"));

/**
 * Resolves to {noun, previous, next, isListed} for a stored record and the `query` of its address. They are those
 * of the last listing if that holds it, and otherwise those in its job.
 */
export async function neighbours(record, query, signal) {
  const number = record.game ?? record.board;
  const isHere = (row) =>
    row.job === record.job &&
    (row.game ?? row.board) === number &&
    (query.file_number ? String(row.file_number) === query.file_number : row.file === record.file) &&
    (!row.mistake || String(row.mistake) === query.mistake);

  async function among(listing) {
    async function pageAt(cursors) {
      const page = await get(pageUrl({ ...listing, cursors }), signal);
      return { rows: linkedRows(page, { ...listing, cursors }), next: page.next };
    }
    const { cursors } = listing;
    const { rows, next } = await pageAt(cursors);
    const at = rows.findIndex(isHere);
    if (at < 0) return null;
    return {
      noun: NOUNS[listing.kind],
      previous:
        rows[at - 1] ??
        (cursors.length && listing.href ? (await pageAt(cursors.slice(0, -1))).rows.at(-1) : null),
      next: rows[at + 1] ?? (next && (await pageAt([...cursors, next])).rows[0]),
    };
  }

  const kept = lastListing();
  const found = kept && (await among({ ...kept, cursors: listed(query.after, ".") }).catch(() => null));
  if (found) return { ...found, isListed: true };
  // A cursor names the job, the file and the record after which its page begins.
  const start = [record.job, query.file_number ?? 1, Math.max(number - PAGE + 1, 0)].join("-");
  const inJob = {
    kind: record.game ? "verdicts" : "moves",
    parameters: { job: record.job },
    cursors: [start],
  };
  const { previous, next, noun } = (await among(inJob)) ?? {};
  const unpaged = (row) => row && { ...row, after: null };
  return { noun, previous: unpaged(previous), next: unpaged(next) };
}
