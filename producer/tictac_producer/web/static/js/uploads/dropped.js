// The files that are dropped on the page or chosen in it, those inside folders included.

import { useLayoutEffect, useState } from "../view.js";
import { isClutter } from "./bundle.js";
import { addUpload } from "./uploads.js";

/** The whole window takes drops: a near miss would replace the page with the file. Returns whether one hovers. */
export function useDrops(enabled) {
  const [hovering, setHovering] = useState(false);
  useLayoutEffect(() => {
    const leaving = new AbortController();
    function handle(event) {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      setHovering(enabled && event.type === "dragover");
      if (enabled && event.type === "drop")
        droppedFiles(event.dataTransfer)
          .catch(() => [])
          .then(addUpload);
    }
    for (const type of ["dragover", "dragleave", "drop"])
      addEventListener(type, handle, { signal: leaving.signal });
    return () => leaving.abort();
  }, [enabled]);
  return hovering;
}

/** Open the browser's chooser. `settings` are those of a file input. */
export function askForFiles(onChosen, settings) {
  const chooser = Object.assign(document.createElement("input"), { type: "file", ...settings });
  chooser.onchange = () => onChosen(chooser.files);
  chooser.click();
}

export const chooseFiles = ({ folder = false } = {}) =>
  askForFiles((files) => addUpload(members(files)), { multiple: true, webkitdirectory: folder });

export const members = (files) =>
  [...files]
    .map((file) => ({ path: file.webkitRelativePath || file.name, file }))
    .filter(({ path }) => !isClutter(path))
    .sort(byPath);

const byPath = (one, other) => (one.path < other.path ? -1 : 1);

/** Call it during the event: the browser takes the items back afterwards. */
async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.length) return members(transfer.files);
  return (await Promise.all(entries.map(filesAt))).flat().sort(byPath);
}

async function filesAt(entry) {
  if (isClutter(entry.name)) return [];
  if (entry.isFile) {
    return [{ path: entry.fullPath.slice(1), file: await new Promise((...settle) => entry.file(...settle)) }];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const batch = await new Promise((...settle) => reader.readEntries(...settle));
    if (!batch.length) return found.flat();
    found.push(...(await Promise.all(batch.map(filesAt))));
  }
}
