// The options of an upload, in the page's words.

import { OPTIONS } from "../declared.js";
import { relabelled } from "../parts/notices.js";

/** What the page calls an option. */
export const optionName = (option) => `“${OPTIONS[option]?.label ?? option}”`;

/** An upload's error, with the option at fault under its label. */
export function optionProblem(error) {
  const { code, field, message, status } = error;
  if (status === 0) return { message: "it broke off, as the server did not answer" };
  if (code === "changed")
    return { message: `${message.split(": --replace")[0]}. Options lets you replace it` };
  return relabelled(error, OPTIONS[field]?.label);
}
