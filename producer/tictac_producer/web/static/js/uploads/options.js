// The options of an upload, in the page's words.

import { OPTIONS } from "../declared.js";

/** What the page calls an option. */
export const optionName = (option) => `“${OPTIONS[option]?.label ?? option}”`;

/** The server names the option at fault as the API does, at the start of its message. */
export function optionProblem({ code, field, message, status }) {
  if (status === 0) return { message: "it broke off, as the server did not answer" };
  if (code === "changed") return { message: `${message.split(": --replace")[0]}. Options lets you replace it` };
  return { message: OPTIONS[field] ? message.replace(`${field} `, `${optionName(field)} `) : message };
}
