// One stored game, or one stored board with its best tile.

import { link, linkWith, recordLink, resultsLink } from "../address.js";
import { withQuery } from "../api.js";
import { Game } from "../games/game.js";
import { Board, GRADES_KEY, gradeNotes } from "../parts/board.js";
import { Facts, Side, Trail } from "../parts/controls.js";
import { DeadEnd, Loading, Title, sentence } from "../parts/notices.js";
import { BRISK, useResource } from "../requests.js";
import { answerOf } from "../results/columns.js";
import { lastListing, neighbours } from "../results/listing.js";
import { rememberLink } from "../results/records.js";
import { html, useLayoutEffect, useRef, useState } from "../view.js";
import { capital, fieldName, isActive, number, percent, place, plural, spelled } from "../words.js";

// For each grade: the note on the tile that was played, and the grade in words.
const GRADES = {
  best: { kind: "best", words: "a best move" },
  mistake: { kind: "mistake", words: "a mistake" },
  illegal: { kind: "mistake", words: "illegal" },
  open: { kind: "last", words: "not proven either way" },
};

export function Replay({ ids: [job, record], query }) {
  const [reviews, setReviews] = useState(0);
  const status = useResource(`api/jobs/${job}`, {
    version: reviews,
    every: (found) => (isActive(found) ? BRISK : null),
  }).data;
  const url = withQuery(`api/jobs/${job}/games/${record}`, {
    file: query.file,
    file_number: query.file_number,
  });
  const { data: stored, error } = useResource(url, { version: `${status?.state} ${status?.reviewed}` });
  const around = useResource(stored && `${url} ${query.after} ${query.mistake}`, {
    load: (signal) => neighbours(stored, query, signal),
  }).data;

  // Stepping from record to record may have led to another page of the listing.
  const { href } = lastListing() ?? {};
  const back =
    href && (query.after || around?.isListed) ? linkWith({ after: query.after }, href) : (href ?? "");
  const listed = back.split("?")[0];
  const toJob = [listed === resultsLink(job) ? back : resultsLink(job), `Job ${job}`];
  if (error) {
    const cause =
      error.field === "file_number" ? "This link is damaged: it names no file of the job." : sentence(error);
    return html`<${DeadEnd} ways=${status ? [toJob] : []}>${cause}<//>`;
  }
  if (!stored) return html`<${Loading} />`;

  const isGame = "moves" in stored;
  const player = (side, name) => html`
    <${Side} word=${side}>
      ${name ? html`<a href=${resultsLink(job, { tab: "players", name })}>${name}</a>` : side}
    <//>
  `;
  return html`
    <header class="heading">
      <${Trail} steps=${[listed === link("/explore") ? [back, "All jobs"] : ["#/", "Jobs"], toJob]} />
      <div class="row spread">
        <${Title}>${`${isGame ? "Game" : "Board"} ${number(Number(record))}`}<//>
        <${Neighbours} ...${around} />
      </div>
      ${
        (stored.altair_name || stored.ezio_name) &&
        html`
          <p class="players">
            ${player("Altair", stored.altair_name)} against ${player("Ezio", stored.ezio_name)}
          </p>
        `
      }
      <p class="muted">${stored.file}, line ${number(stored.line)} · ${fieldName(stored)}</p>
    </header>
    <div class="stage">
      ${
        isGame
          ? html`
              <${Game} game=${stored} query=${query} job=${status}
                onReview=${() => setReviews(reviews + 1)} />
            `
          : html`<${Answer} ...${stored} />`
      }
    </div>
  `;
}

let stepped = null; // the way that the user last stepped, until the next record is shown

function Neighbours({ noun, previous, next }) {
  const nav = useRef(null);
  useLayoutEffect(() => {
    if (!noun) return;
    nav.current.querySelector(`[rel="${stepped}"]`)?.focus();
    stepped = null;
  }, [noun, next]);
  const way = (row, rel, text) =>
    row &&
    html`<a class="button small" rel=${rel} href=${recordLink(row)} onClick=${() => (stepped = rel)}>${text}</a>`;
  return html`
    <div class="row neighbours" ref=${nav} onClick=${rememberLink}>
      ${way(previous, "prev", `← Previous ${noun}`)}${way(next, "next", `Next ${noun} →`)}
    </div>
  `;
}

function Answer(stored) {
  const { size, outcome, estimate, continuation, played, grade, distance, difficulty } = stored;
  const grades = gradeNotes(stored);
  const notes = { ...grades, [stored.sector]: { kind: "best", text: "★" } };
  const { kind, words } = GRADES[grade] ?? {};
  const differs = played && played !== stored.sector;
  if (differs) notes[played] = { kind, text: "●", says: `played, ${words}` };
  const key = [
    differs && "★ is the answer, and ● the move that was played.",
    Object.keys(grades).length > 0 && GRADES_KEY,
  ].filter(Boolean);
  const facts = [
    ["To move", stored.player],
    ["Outcome", outcome ? `${capital(outcome)}, proven` : "Not proven"],
    ["To the end", distance === null ? null : plural(distance, "move")],
    ["Played", grade && `${played ? place(played, size) : "no tile"}: ${words}`],
    ["Moves that are mistakes", difficulty === null ? null : percent(difficulty)],
    ["Estimate", outcome || estimate === null ? null : `${estimate}%`],
    ["Expected", continuation?.length > 1 ? spelled(continuation, size) : null],
    ["Rules", capital(stored.rules)],
    ["Strategy", capital(stored.strategy)],
    ...Object.entries(stored.tags ?? {}),
  ];
  return html`
    <${Board} size=${size} tiles=${stored.tiles.flat()} notes=${notes} />
    <div class="card panel">
      <h2 class="headline">${answerOf(stored)}</h2>
      ${key.length > 0 && html`<p class="muted">${key.join(" ")}</p>`}
      <${Facts} pairs=${facts} />
    </div>
  `;
}
