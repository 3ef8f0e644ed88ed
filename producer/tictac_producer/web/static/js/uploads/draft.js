// An upload before it is sent: its preview, its options, and whether it is stored already.

import { go, resultsLink } from "../address.js";
import { post, withQuery } from "../api.js";
import { OPTIONS } from "../declared.js";
import { Button, FormField } from "../parts/controls.js";
import { Failure, Loaded, Notice } from "../parts/notices.js";
import { useAction, useResource } from "../requests.js";
import { html, useLayoutEffect, useRef, useState } from "../view.js";
import { bytes, isFruitless, isHalted } from "../words.js";
import { excerpt } from "./bundle.js";
import { optionProblem } from "./options.js";
import { Preview } from "./preview.js";
import { change, discard, identify, optionsSentWith, send } from "./uploads.js";

const FILES_PREVIEWED = 200;
const { review, ...FOLDED } = {
  ...OPTIONS,
  name: { label: "Job name", group: "Job", placeholder: "The file’s" },
};
const GROUPS = Object.groupBy(Object.keys(FOLDED), (name) => FOLDED[name].group);

export function Draft({ upload, about }) {
  const { id, name, blob, members, options } = upload;
  const unfit = whyUnfit(upload, about);
  const url = withQuery("api/jobs", {
    ...options,
    name: null,
    review: null,
    file: name,
    dry_run: true,
    limit: FILES_PREVIEWED,
  });
  const preview = useResource(!unfit && url, { load: (signal) => dryRun(url, members, signal) });
  const identity = useResource(!unfit && "identity", { load: () => identify(upload) });
  const { key, stored, broken } = identity.data ?? {};
  const isRepeat = stored && !isFruitless(stored);
  const replaced = upload.replaces ?? broken?.job ?? (isRepeat ? undefined : stored?.job);
  useLayoutEffect(() => {
    if (broken) change(id, { options: { ...optionsSentWith(key), ...options } });
  }, [key]);
  const card = useRef(null);
  useLayoutEffect(() => card.current.focus(), []);

  const advised = [
    preview.error?.field,
    ...(preview.data?.records.flatMap((file) => file.options) ?? []),
  ].filter(Boolean);
  const setOption = (option) => (value) => change(id, { options: { ...options, [option]: value } });
  function store(replaces) {
    change(id, { replaces });
    send(id, key);
  }
  const storing = (text, replaces) => html`
    <${Button} class=${isRepeat ? null : "primary"} enabled=${Boolean(key) && !preview.error}
      onClick=${() => store(replaces)}>
      ${text}
    <//>
  `;
  const buttons = isRepeat
    ? [storing(`Replace job ${stored.job}`, stored.job), storing("Store it again", replaced)]
    : storing("Store", replaced);
  const isSame = [broken?.job, stored?.job].includes(replaced);
  const body = html`
    ${isRepeat && html`<${StoredAlready} job=${stored} onOpen=${() => discard(id)} />`}
    ${key && replaced && html`<${Replacing} job=${replaced} isSame=${isSame} />`}
    <${Failure} error=${identity.error} />
    <${Loaded} of=${preview} failed=${(error) => html`<${Failure} error=${optionProblem(error)} />`}>
      ${(found) => html`<${Preview} ...${found} />`}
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

async function dryRun(url, members, signal) {
  const { blob, cut } = await excerpt(members.slice(0, FILES_PREVIEWED + 1));
  const found = await post(url, blob, signal);
  return { ...found, cut, more: found.more + Math.max(members.length - FILES_PREVIEWED - 1, 0) };
}

function Replacing({ job, isSame }) {
  if (isSame)
    return html`<${Notice}>This takes the place of job ${job}, an earlier try at the same upload.<//>`;
  return html`
    <${Notice} kind="warning">
      Once stored and judged, this replaces job ${job}, which may have been made of other files, or with other
      options.
    <//>
  `;
}

function StoredAlready({ job, onOpen }) {
  const opening = useAction();
  const halted = isHalted(job);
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
      Job ${job.job} seems to hold this already. If you store it again, its games count twice.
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
              <legend>${title}</legend><div class="fields">${group.map(field)}</div>
            </fieldset>
          `,
      )}
    </details>
  `;
}
