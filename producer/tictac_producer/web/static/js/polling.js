// Keeping a view up to date for as long as it is shown.

import { fill } from "./dom.js";
import { failure } from "./parts/notices.js";

export const BRISK = 600;
export const CALM = 4000;

/** Call `update` again and again; it returns how long to rest. Failures show in `notices` while they last. */
export async function poll(update, notices, signal, rest = BRISK) {
  while (!signal.aborted) {
    await new Promise((resolve) => setTimeout(resolve, rest));
    if (document.hidden) continue;
    try {
      rest = await update();
      fill(notices);
    } catch (error) {
      rest = CALM;
      if (!notices.firstChild) fill(notices, failure(error));
    }
  }
}
