// The drop zone, its options, and the progress of an upload.

import { jobLink } from "../address.js";
import { upload } from "../api.js";
import { fill, h } from "../dom.js";
import { chosenFiles, droppedFiles } from "../dropped.js";
import { sampleArchive } from "../sample.js";
import { tar } from "../tar.js";
import { bytes } from "../words.js";
import { mark } from "./board.js";
import { labelled, progressBar, select } from "./controls.js";
import { failure } from "./notices.js";

const SAMPLE_OPTIONS = { review: true, nodes: 1000 };

/** `signal` ends with the view. An upload outlives it, but then no longer opens its job. */
export function uploader(about, signal) {
  const status = h("div.uploads", { "aria-live": "polite" });
  const options = optionsForm(about);
  const picker = h("input", { type: "file", multiple: true, hidden: true, onchange: onChosen });
  const zone = h(
    "div.dropzone",
    h("div.emblem", mark("X"), mark("O")),
    h("h2", "Drop games or boards here"),
    h(
      "p.muted",
      `Text, CSV or JSON; single files, folders, zip or tar. Up to ${bytes(about.max_upload_bytes)}.`,
    ),
    h(
      "div.row",
      h("button.primary", { onclick: () => picker.click() }, "Choose files"),
      h("button", { onclick: () => send(chosenFiles([sampleArchive()]), sampleOptions()) }, "Try a sample"),
    ),
    picker,
  );
  const sampleOptions = () => ({ ...SAMPLE_OPTIONS, nodes: Math.min(SAMPLE_OPTIONS.nodes, about.max_nodes) });

  function onChosen() {
    send(chosenFiles(picker.files));
    picker.value = "";
  }

  async function send(members, chosen = Object.fromEntries(new FormData(options))) {
    const line = h("div");
    status.querySelector(".notice")?.parentNode.remove();
    status.append(line);
    try {
      const job = await transfer(bundle(members, about), chosen, line);
      if (!signal.aborted) location.hash = jobLink(job.job);
    } catch (error) {
      fill(line, failure(error));
    }
  }

  acceptDrops(zone, send, signal);
  return h("section.card.uploader", h("div", zone, status), options);
}

function bundle(members, about) {
  if (!members.length) throw new Error("there is no file in what was dropped");
  const [{ path, file }] = members;
  const folder = path.split("/")[0];
  const inOneFolder = members.every((member) => member.path.startsWith(`${folder}/`));
  const inside = members.map((member) => ({
    ...member,
    path: member.path.slice(inOneFolder ? folder.length + 1 : 0),
  }));
  const [name, blob] =
    members.length === 1 ? [path, file] : [inOneFolder ? folder : `${members.length} files`, tar(inside)];
  if (blob.size > about.max_upload_bytes) {
    throw new Error(
      `this server takes ${bytes(about.max_upload_bytes)} at most. Compress the files, or split them`,
    );
  }
  return { name, blob };
}

async function transfer({ name, blob }, options, line) {
  const stop = new AbortController();
  const bar = progressBar(0, `Uploading ${name}`);
  const sent = h("span.muted", { "aria-hidden": "true" });
  const onProgress = (count) => {
    bar.value = count / blob.size;
    sent.textContent = `${bytes(count)} of ${bytes(blob.size)}`;
  };
  fill(
    line,
    h("div.row", h("strong", name), sent, h("button.quiet", { onclick: () => stop.abort() }, "Stop")),
    bar,
  );
  const warn = (event) => event.preventDefault();
  addEventListener("beforeunload", warn);
  try {
    return await upload(blob, { ...options, file: name }, onProgress, stop.signal);
  } finally {
    removeEventListener("beforeunload", warn);
  }
}

/** The whole window takes drops: a near miss would otherwise replace the page with the file. */
function acceptDrops(zone, onFiles, signal) {
  for (const type of ["dragover", "dragleave", "drop"]) {
    const handle = (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("hovered", type === "dragover");
      if (type === "drop") droppedFiles(event.dataTransfer).then(onFiles, () => onFiles([]));
    };
    addEventListener(type, handle, { signal });
  }
}

function optionsForm(about) {
  const number = (name, min, max, placeholder) => h("input", { type: "number", name, min, max, placeholder });
  return h(
    "form",
    { onsubmit: (event) => event.preventDefault() },
    h("label.check", h("input", { type: "checkbox", name: "review" }), "Review each game for mistakes"),
    h(
      "details",
      h("summary", "More options"),
      h(
        "div.fields",
        labelled("Job name", h("input", { name: "name", placeholder: "The file’s" })),
        labelled("In a line to win", number("k", 3, 20, "The size")),
        labelled("Size, if the file has none", number("size", 3, 20, "As in the file")),
        labelled("First sector", select({ name: "base" }, [["", "Detect"], "0", "1"])),
        labelled("Rules for boards", select({ name: "rules" }, [["", "Detect"], "line", "score"])),
        labelled("Strategy", select({ name: "strategy" }, [["", "Search"], "classic", "windows"])),
        labelled("Search budget", number("nodes", 1, about.max_nodes, "Default")),
      ),
    ),
  );
}
