// How long games last: until the winning move or, without a winner, until the last.

import { VERDICTS } from "../declared.js";
import { html, range } from "../view.js";
import { number, plural } from "../words.js";
import { countOf } from "./shares.js";

const MOST_COLUMNS = 24;
const MOST_LABELS = 7;

/** `won` holds stats rows by `decided_at`, and `recorded` by `length`. */
export function LengthsChart({ won, recorded }) {
  const counts = VERDICTS.flatMap((verdict) => {
    const [rows, by] =
      verdict === "Altair" || verdict === "Ezio" ? [won, "decided_at"] : [recorded, "length"];
    return rows
      .map((row) => ({ verdict, moves: row[by], games: countOf(row, verdict) }))
      .filter(({ games }) => games);
  });
  if (!counts.length) return null;
  const bins = binned(counts);
  const tallest = Math.max(...bins.map((bin) => bin.games));
  const labelEvery = Math.ceil(bins.length / MOST_LABELS);
  const columns = bins.map((bin, index) => column(bin, tallest, index % labelEvery === 0));
  return html`
    <div class="lengths">
      <span>${plural(tallest, "game")}</span><div class="columns" role="list">${columns}</div>
    </div>
    <div class="legend">Moves until the win, or else until the end</div>
  `;
}

const gamesIn = (counts) => counts.reduce((sum, { games }) => sum + games, 0);

function binned(counts) {
  const lengths = counts.map(({ moves }) => moves);
  const [shortest, longest] = [Math.min(...lengths), Math.max(...lengths)];
  const width = Math.ceil((longest - shortest + 1) / MOST_COLUMNS);
  return range(0, Math.floor((longest - shortest) / width)).map((index) => {
    const first = shortest + index * width;
    const last = Math.min(first + width - 1, longest);
    const inside = counts.filter(({ moves }) => moves >= first && moves <= last);
    const parts = VERDICTS.map((verdict) => [
      verdict,
      gamesIn(inside.filter((each) => each.verdict === verdict)),
    ]);
    return { first, last, games: gamesIn(inside), parts: parts.filter(([, games]) => games) };
  });
}

function column({ first, last, parts }, tallest, labelled) {
  const listed = parts.map(([verdict, games]) => `${verdict} ${number(games)}`).join(", ");
  const title = `${first === last ? first : `${first} to ${last}`} moves: ${listed || "no games"}`;
  const part = ([verdict, games]) =>
    html`<i data-tone=${verdict.toLowerCase()} style=${{ "--share": games / tallest }} />`;
  return html`
    <div role="listitem" title=${title} aria-label=${title} data-label=${labelled ? first : null}>
      ${parts.map(part)}
    </div>
  `;
}
