// Some files as the one body of an upload. A member is {path, file}.

import { tar } from "./tar.js";

const EXCERPT_BYTES = 1_200_000; // a little more than the readers decide a format from
const READ_FROM_THE_END = /^(PK\x03\x04|PAR1)/; // zips, workbooks and Parquet
const LINE_END = 10;

/** Returns {name, blob, loose}. It is `loose` if the name is made up. */
export function bundle(members) {
  if (members.length === 1) return { name: members[0].path, blob: members[0].file };
  const folder = members[0]?.path.split("/")[0];
  if (!members.length || !members.every(({ path }) => path.startsWith(`${folder}/`))) {
    return { name: `${members.length} files`, blob: tar(members), loose: true };
  }
  return {
    name: folder,
    blob: tar(members.map(({ path, file }) => ({ path: path.slice(folder.length + 1), file }))),
  };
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
