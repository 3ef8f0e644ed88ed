// Chooses the view that the address names, and shows it.

import { current } from "./address.js";
import { get, remove } from "./api.js";
import { fill, h } from "./dom.js";
import { empty, sentence } from "./parts/notices.js";
import { homeView } from "./views/home.js";
import { jobView } from "./views/job.js";
import { playView } from "./views/play.js";
import { referenceView } from "./views/reference.js";
import { replayView } from "./views/replay.js";
import { signInView } from "./views/sign-in.js";

// A view takes {ids, query, signal} and resolves to its content. `signal` aborts once the view is left.
const ROUTES = [
  [/^\/(?:jobs)?$/, "jobs", homeView],
  [/^\/jobs\/(\d+)$/, "jobs", jobView],
  [/^\/jobs\/(\d+)\/games\/(\d+)$/, "jobs", replayView],
  [/^\/play$/, "play", playView],
  [/^\/api$/, "api", referenceView],
  [/^/, null, () => Promise.reject(new Error("there is no page at this address"))],
];

const main = document.querySelector("main");
const signOut = document.querySelector("#sign-out");
let leaving = new AbortController();
let session;

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const { path, query } = current();
  const [pattern, section, view] = ROUTES.find(([each]) => each.test(path));
  for (const tab of document.querySelectorAll("[data-section]")) {
    tab.ariaCurrent = tab.dataset.section === section ? "page" : null;
  }
  main.ariaBusy = "true";
  let content;
  try {
    session ??= await get("session");
    signOut.hidden = !(session.guarded && session.admitted);
    content = session.admitted
      ? await view({ ids: pattern.exec(path).slice(1), query, signal })
      : signInView(restart);
  } catch (error) {
    content = trouble(error);
  }
  if (signal.aborted) return;
  main.ariaBusy = null;
  fill(main, content);
  document.title = `${main.querySelector("h1").textContent} · tictac`;
  scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
}

function trouble(error) {
  const passing = error.status === 0 || error.status >= 500;
  const next = passing
    ? h("button.primary", { onclick: show }, "Try again")
    : h("a.button.primary", { href: "#/" }, "See all jobs");
  return h(
    "div.card",
    empty(h("h1", passing ? "Out of reach" : "Nothing to show here"), sentence(error), next),
  );
}

function restart() {
  session = undefined;
  show();
}

signOut.addEventListener("click", () => remove("session").finally(restart));
addEventListener("signedout", restart);
addEventListener("hashchange", show);
show();
