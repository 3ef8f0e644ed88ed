// Files of one drop that need different options. A job has one set of them, so such files become a draft by
// themselves, under the names that they had.

import { OPTIONS } from "../declared.js";
import { bundle } from "./bundle.js";
import { addUpload, change, find } from "./uploads.js";

const CHOOSING = ["include", "exclude"];

/** The names of the previewed files. A workbook counts once, as all its sheets are read alike. */
export const namesOf = (files) => [
  ...new Set(files.map(({ file }) => file.replace(/(?<=\.xls[xm])\/[^/]*$/i, ""))),
];

/** Move files of a draft to a new one, which starts from `more`. From an archive, each draft takes its share. */
export function setApart(id, files, more = {}) {
  const { members, options } = find(id);
  const names = namesOf(files);
  const rest = members.filter(({ path }) => !names.includes(path));
  const packed = names.filter((name) => !members.some(({ path }) => path === name));
  const holders = members.filter(({ path }) => names.some((name) => `${name}/`.startsWith(`${path}/`)));
  const exclude = [...(options.exclude ?? []), ...packed];
  change(id, {
    loose: false,
    ...bundle(rest),
    members: rest,
    options: { ...options, ...(packed.length && { exclude }) },
  });
  const chosen = packed.length && { include: names, name: names.length > 1 ? "" : names[0] };
  addUpload(holders, { ...more, options: { ...more.options, ...chosen } });
}

/**
 * Have a draft's files read as they were when they were stored, unless the user has said otherwise. It takes
 * the draft's whole preview.
 */
export function readAsBefore({ id, options, isEdited, hasInherited }, { records, stored_options: stored }) {
  if (isEdited) return;
  const reread = records.filter(({ status }) => status === "reread");
  const readsAlike = records.some(({ status }) => ["stored", "grown"].includes(status));
  // Two files of one name cannot be parted, nor one that a pattern has failed to leave out.
  const [names, parted] = [namesOf(records), namesOf(reread)];
  const canPart = parted.length < names.length && !parted.some((name) => options.exclude?.includes(name));
  if (reread.length && readsAlike && canPart) return setApart(id, reread);
  if (hasInherited) return;
  const applies = (name) =>
    OPTIONS[name] && (!readsAlike || OPTIONS[name].group === "Job" || CHOOSING.includes(name));
  // Where it chose single files, those were set apart then, and will be again if they need it.
  const typed = (value) =>
    Array.isArray(value) ? value.filter((each) => !names.includes(each)) : String(value);
  const inherited = Object.entries(stored)
    .flatMap(([name, value]) => (applies(name) ? [[name, typed(value)]] : []))
    .filter(([, value]) => value.length);
  change(id, { options: { ...Object.fromEntries(inherited), ...options }, hasInherited: true });
}
