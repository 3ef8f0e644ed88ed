// Some files as the one body of an upload. A member is {path, file}.

import { CLUTTER } from "../declared.js";
import { tar } from "./tar.js";

const EXCERPT_BYTES = 1_200_000; // a little more than the readers decide a format from
const READ_FROM_THE_END = /^(PK\x03\x04|PAR1)/; // zips, workbooks and Parquet
const LINE_END = 10;

/** Whether the server would pass a path over, as it does all in `.git`. */
export function isClutter(path) {
  const parts = path.toLowerCase().split("/");
  return (
    parts.some((part) => CLUTTER.names.includes(part)) ||
    CLUTTER.prefixes.some((prefix) => parts.at(-1).startsWith(prefix))
  );
}

/** Returns {name, blob, loose}. It is `loose` if the name is made up. */
export function bundle(members) {
  if (members.length === 1) return { name: members[0].path, blob: members[0].file };
  if (!members.length) return { name: "No files", blob: new Blob() };
  const folder = members[0].path.split("/")[0];
  if (!members.every(({ path }) => path.startsWith(`${folder}/`)))
    return { name: `${folder} and ${members.length - 1} more`, blob: tar(members), loose: true };
  return {
    name: folder,
    blob: tar(members.map(({ path, file }) => ({ path: path.slice(folder.length + 1), file }))),
  };
}

/**
 * The cause of an error in reading or sending members. A browser refuses to read a file that has changed since it
 * was chosen, and a request with such a body fails just as if the server were down.
 */
export async function causeOf(error, members) {
  if (error.status || error.name === "AbortError") return error;
  for (const { path, file } of members) {
    if (
      await file
        .slice(0, 1)
        .arrayBuffer()
        .catch(() => null)
    )
      continue;
    const message = `the file ${path} has changed or gone since it was chosen. Choose it again`;
    return Object.assign(new Error(message), { code: "unreadable" });
  }
  return error;
}

/** Resolves to {blob, cut}: enough of a bundle to show how it is read, and whether any file was cut short. */
export async function excerpt(members) {
  const heads = [];
  for (const { path, file } of members) heads.push({ path, file: await head(file) });
  return { blob: bundle(heads).blob, cut: heads.some(({ file }, at) => file !== members[at].file) };
}

async function head(file) {
  if (file.size <= EXCERPT_BYTES || READ_FROM_THE_END.test(await file.slice(0, 4).text())) return file;
  const start = new Uint8Array(await file.slice(0, EXCERPT_BYTES).arrayBuffer());
  return file.slice(0, start.lastIndexOf(LINE_END) + 1 || EXCERPT_BYTES);
}
