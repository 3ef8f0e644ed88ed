// The files in a drop, those inside folders included.

/** Resolves to a list of {path, file}. Call it during the event: the browser takes the items back afterwards. */
export async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.length) return chosenFiles(transfer.files);
  const members = (await Promise.all(entries.map(filesAt))).flat();
  return members.sort((one, other) => (one.path < other.path ? -1 : 1));
}

export const chosenFiles = (files) => [...files].map((file) => ({ path: file.name, file }));

async function filesAt(entry) {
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
