// An upload before it is sent: its preview, its options, and whether it is stored already.

import { go, resultsLink } from "../address.js";
import { post, withQuery } from "../api.js";
import { OPTIONS } from "../declared.js";
import { Button, FormField } from "../parts/controls.js";
import { Failure, Loaded, Notice } from "../parts/notices.js";
import { useAction, useResource } from "../requests.js";
import { useMayChange } from "../session.js";
import { html, useLayoutEffect, useRef, useState } from "../view.js";
import { bytes, isHalted } from "../words.js";
import { readAsBefore, setApart } from "./apart.js";
import { causeOf, excerpt } from "./bundle.js";
import { optionProblem } from "./options.js";
import { Preview } from "./preview.js";
import { change, discard, send } from "./uploads.js";

const FILES_PREVIEWED = 200;
const MOST_BYTES_ASKED = 256_000_000; // a full preview of more is not worth sending it twice
const { review, ...FOLDED } = {
  ...OPTIONS,
  name: { label: "Job name", group: "Job", placeholder: "The file’s" },
};
const GROUPS = Object.groupBy(Object.keys(FOLDED), (name) => FOLDED[name].group);

export function Draft({ upload, about }) {
  const { id, name, blob, loose, members, options } = upload;
  const unfit = whyUnfit(upload, about);
  const url = withQuery("api/jobs", {
    ...options,
    name: null,
    review: null,
    file: name,
    loose,
    dry_run: true,
    limit: FILES_PREVIEWED,
  });
  const { preview, isWhole } = usePreview(!unfit && url, upload);
  const { records: known = [], more } = (isWhole && preview.data) || {};
  const holderOf = (status) =>
    Math.max(0, ...known.flatMap((file) => (file.status === status ? file.jobs : [])));
  const changed = holderOf("changed");
  const stored = !more && known.every((file) => file.status === "stored") && holderOf("stored");
  useLayoutEffect(() => void (isWhole && preview.data && readAsBefore(upload, preview.data)), [preview.data]);
  const card = useRef(null);
  useLayoutEffect(() => card.current.focus(), []);

  const advised = [
    preview.error?.field,
    ...(preview.data?.records.flatMap((file) => file.options) ?? []),
  ].filter(Boolean);
  const setOption = (option) => (value) =>
    change(id, {
      options: { ...options, [option]: value },
      isEdited: upload.isEdited || option !== "review",
    });
  const giveOwnOptions = (file) =>
    setApart(id, [file], { options: { ...options, name: "" }, isEdited: true });
  function store(how) {
    change(id, { how });
    send(id);
  }
  const storing = (text, how, isUsual) => html`
    <${Button} class=${isUsual ? "primary" : null} enabled=${Boolean(preview.data)} onClick=${() => store(how)}>
      ${text}
    <//>
  `;
  const buttons = [
    changed > 0 && storing(`Replace the copy in job ${changed}`, { replace: true }, true),
    storing("Store", {}, !changed && !stored),
    (changed > 0 || stored > 0) && storing("Store it again", { again: true }),
  ];
  const body = html`
    ${stored > 0 && html`<${StoredAlready} number=${stored} onOpen=${() => discard(id)} />`}
    ${changed > 0 && !options.key && html`<${Changed} job=${changed} />`}
    <${Loaded} of=${preview} failed=${(error) => html`<${Failure} error=${optionProblem(error)} />`}>
      ${(found) => html`<${Preview} ...${found} isWhole=${isWhole} onApart=${giveOwnOptions} />`}
    <//>
    <${Options} options=${options} advised=${advised} setOption=${setOption} />
  `;
  return html`
    <section class="card panel draft" tabindex="-1" ref=${card} aria-label="Upload of ${name}">
      <div>
        <h2>${name}</h2>
        <p class="muted">${bytes(blob.size)}. This is how it will be read. Nothing is stored yet.</p>
      </div>
      ${unfit ? html`<${Notice} kind="error">${unfit}<//>` : body}
      <div class="row">
        ${buttons}
        <button onClick=${() => discard(id)}>Discard</button>
        ${
          !unfit &&
          html`
            <${FormField} declared=${{ ...review, hint: null }} value=${options.review}
              onChange=${setOption("review")} />
          `
        }
      </div>
    </section>
  `;
}

function whyUnfit({ members, blob }, { max_upload_bytes: most }) {
  if (!members.length) return "There is no file in what was dropped.";
  if (!blob.size) return "The file is empty.";
  return blob.size > most && `This server takes ${bytes(most)} at most. Compress the files, or split them.`;
}

/**
 * Returns {preview, isWhole}. A large upload is first previewed from an excerpt, which cannot tell what the ledger
 * makes of it, and then whole.
 */
function usePreview(url, { members, blob }) {
  const explained = (load) => (signal) =>
    load(signal).catch(async (error) => {
      throw await causeOf(error, members);
    });
  const omitted = Math.max(members.length - FILES_PREVIEWED - 1, 0);
  const key = url && `${url} ${members.length}`;
  const first = useResource(key, {
    load: explained(async (signal) => {
      const { blob: part, cut } = await excerpt(members.slice(0, FILES_PREVIEWED + 1));
      const found = await post(url, part, signal);
      return { ...found, cut, more: found.more + omitted };
    }),
  });
  const isPartial = first.data && (first.data.cut || omitted > 0);
  const whole = useResource(isPartial && blob.size <= MOST_BYTES_ASKED && key, {
    load: explained((signal) => post(url, blob, signal)),
  });
  return whole.data || whole.error
    ? { preview: whole, isWhole: true }
    : { preview: first, isWhole: !isPartial };
}

function Changed({ job }) {
  return html`
    <${Notice} kind="warning">
      A file has changed since job ${job} stored it, and Store leaves it out. Replace drops the older copy once
      the new one is judged. If you store it again, both count.
    <//>
  `;
}

function StoredAlready({ number, onOpen }) {
  const opening = useAction();
  const job = useResource(`api/jobs/${number}`).data ?? { job: number };
  const halted = useMayChange(job) && isHalted(job);
  async function open() {
    if (halted) await post(`api/jobs/${job.job}/retry`);
    onOpen();
    go(resultsLink(job.job));
  }
  const action = html`
    <button class="primary small" onClick=${() => opening.run(open)}>
      ${halted ? "Finish" : "Open"} job ${job.job}
    </button>
  `;
  return html`
    <${Notice} kind="warning" action=${action}>
      Job ${job.job} holds this already. If you store it again, its games count twice.
    <//>
    <${Failure} ...${opening} />
  `;
}

/** They unfold by themselves once one of them is advised or set. */
function Options({ options, advised, setOption }) {
  const [open, setOpen] = useState(false);
  const wanted = advised.length > 0 || Object.keys(options).some((name) => name !== "review");
  useLayoutEffect(() => void (wanted && setOpen(true)), [wanted]);
  const field = (name) => html`
    <${FormField} declared=${FOLDED[name]} value=${options[name]} onChange=${setOption(name)}
      flagged=${advised.includes(name)} />
  `;
  return html`
    <details class="options" open=${open} onToggle=${(event) => setOpen(event.target.open)}>
      <summary>Reading options</summary>
      ${Object.entries(GROUPS).map(
        ([title, group]) =>
          html`
            <fieldset>
              <legend>${title}</legend><div class="fields roomy">${group.map(field)}</div>
            </fieldset>
          `,
      )}
    </details>
  `;
}
