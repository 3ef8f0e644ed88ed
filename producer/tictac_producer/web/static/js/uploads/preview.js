// How each file of an upload will be read.

import { Verdict } from "../games/story.js";
import { Board, tilesAfter } from "../parts/board.js";
import { Tags } from "../parts/controls.js";
import { Notice } from "../parts/notices.js";
import { html } from "../view.js";
import { capital, fieldName, number, plural, spelled } from "../words.js";
import { namesOf } from "./apart.js";
import { optionName } from "./options.js";

const MOST_OPEN = 3;

const isRefused = ({ samples }) => samples.length > 0 && samples.every((each) => each.reason);
const hasReject = ({ samples }) => samples.some((each) => each.reason);

const STANDINGS = {
  new: () => "New",
  stored: (jobs) => `Stored already${jobs && ` in ${jobs}`}`,
  grown: (jobs) => `Grown${jobs && ` since ${jobs}`}: only the rest is stored`,
  changed: (jobs) => `Changed since ${jobs}`,
  reread: (jobs) => `Stored in ${jobs}: this reading takes its place`,
};

const standing = ({ status, jobs }) => STANDINGS[status](jobs.length ? `job ${jobs.join(", ")}` : "");

/** Without what the end of an excerpt may cause: a game that stops or lacks a move, an archive that breaks off. */
const withoutDoubts = (file) => ({
  ...file,
  notes: file.notes.filter((note) => !note.includes("Unfinished")),
  samples: file.samples.filter(({ verdict, reason, option }) => (reason ? option : verdict !== "Unfinished")),
});

/**
 * `cut` says that only the start of a large file was read, and `isWhole` that all of the upload was.
 * `onApart(file)` gives a file its own options.
 */
export function Preview({ records, more, cut, isWhole, onApart }) {
  const files = cut ? records.map(withoutDoubts) : records;
  const areSeveral = namesOf(files).length + more > 1;
  const refused = files.filter(isRefused).length;
  const usable = more > 0 || files.some((file) => (file.samples.length ? !isRefused(file) : cut));
  const opened = [...files.filter(hasReject), ...files].slice(0, files.length > MOST_OPEN ? 1 : undefined);
  const warning = usable
    ? refused > 0 &&
      `${plural(refused, "file")} ${refused > 1 ? "start" : "starts"} with nothing but refused records.`
    : "As it is read now, it starts with no usable game or board. The options below may help.";
  return html`
    ${warning && html`<${Notice} kind="warning">${warning}<//>`}
    <div class="previews">
      ${files.map(
        (file) => html`
          <${File} key=${file.file} ...${file} open=${opened.includes(file)} cut=${cut} isWhole=${isWhole}
            onApart=${areSeveral && (() => onApart(file))} />
        `,
      )}
    </div>
    ${more > 0 && html`<p class="muted">And ${plural(more, "more file")}.</p>`}
    ${cut && html`<p class="muted">Of a large file or archive, only the start was read for this preview.</p>`}
  `;
}

function File({ file, layout, notes, lines, samples, status, jobs, open, cut, isWhole, onApart }) {
  const counts = Object.entries(lines).map(([what, count]) => `${number(count)} ${what}`);
  const none = cut ? "Its start alone does not show its records." : "It holds no records.";
  const reading = isRefused({ samples })
    ? html`<span class="badge" data-state="fruitless">Refused</span>`
    : `Layout: ${layout}`;
  return html`
    <details open=${open}>
      <summary>
        <strong>${file}</strong> <span class="muted">${reading}${isWhole && ` · ${standing({ status, jobs })}`}</span>
      </summary>
      ${!cut && counts.length > 0 && html`<p class="muted">Lines: ${counts.join(", ")}.</p>`}
      ${notes.map((note) => html`<p>${capital(note)}.</p>`)}
      ${samples.length ? html`<ul class="samples">${samples.map(sample)}</ul>` : html`<p>${none}</p>`}
      ${
        onApart &&
        html`
          <p><button class="small" aria-label="Own options for ${file}" onClick=${onApart}>Own options</button></p>
        `
      }
    </details>
  `;
}

function sample(record) {
  const { line, reason, option, size, moves, tiles, altair_name: altair, ezio_name: ezio } = record;
  const toMove = record.player ? `, ${record.player} to move` : "";
  const where = line ? `Line ${number(line)}` : "The whole file";
  const advice = option && ` Set ${optionName(option)} below.`;
  if (reason)
    return html`<li class="refused"><p><strong>${where} is refused:</strong> ${reason}.${advice}</p></li>`;
  return html`
    <li>
      <div class="thumbnail" aria-hidden="true">
        <${Board} size=${size} tiles=${moves ? tilesAfter(size, moves) : tiles.flat()} />
      </div>
      <div>
        <strong>
          ${moves ? html`<${Verdict} ...${record} />` : `Board${toMove}`}
        </strong>
        <p class="muted">${where} · ${fieldName(record)}</p>
        ${(altair || ezio) && html`<p>${altair ?? "?"} against ${ezio ?? "?"}</p>`}
        ${moves && html`<p class="clamped">${spelled(moves, size)}</p>`}
        <p class="clamped"><${Tags} tags=${record.tags} /></p>
      </div>
    </li>
  `;
}
