// The frame of the page, and the view that the address names.

import { HOME, address, amend } from "./address.js";
import { DeadEnd, Failure, Loading, Notice, sentence } from "./parts/notices.js";
import { outages, useAction } from "./requests.js";
import { Session, hasRole, signOut, useSession } from "./session.js";
import { useDrops } from "./uploads/dropped.js";
import { Tray } from "./uploads/tray.js";
import { forgetUploads } from "./uploads/uploads.js";
import { html, render, useLayoutEffect, useRef } from "./view.js";
import { Home } from "./views/home.js";
import { Explore, Job } from "./views/job.js";
import { NewMatch } from "./views/new-match.js";
import { Play } from "./views/play.js";
import { Replay } from "./views/replay.js";
import { SignIn } from "./views/sign-in.js";
import { Tokens } from "./views/tokens.js";

const SECTIONS = {
  Jobs: "#/",
  Explore: "#/explore",
  Match: "#/match",
  Play: "#/play",
  Tokens: "#/tokens",
  API: "docs",
};
const NEEDED = { Match: "submit", Tokens: "admin" }; // the role, where reading is not enough

// A view takes {ids, query}.
const ROUTES = [
  [HOME, "Jobs", Home],
  [/^\/jobs\/(\d{1,9})\/?$/, "Jobs", Job],
  [/^\/jobs\/(\d{1,9})\/games\/([1-9]\d{0,14})$/, "Jobs", Replay],
  [/^\/explore$/, "Explore", Explore],
  [/^\/match$/, "Match", NewMatch],
  [/^\/play$/, "Play", Play],
  [/^\/tokens$/, "Tokens", Tokens],
  [/^\/api$/, "API", () => location.replace(SECTIONS.API)],
  [
    /^/,
    null,
    () => html`<${DeadEnd}>There is no page at this address. The link may be cut short or mistyped.<//>`,
  ],
];

const leave = () => signOut().then(() => amend({})); // which clears any news, such as a new token

function Page() {
  const { path, query, news } = address.use();
  const [pattern, section, View] = ROUTES.find(([each]) => each.test(path));
  const { data: session, error } = useSession();
  const [outage] = outages.use();
  const leaving = useAction();
  const main = useRef(null);
  const dragging = useDrops(hasRole(session, "submit"));

  useLayoutEffect(forgetUploads, [session?.role, session?.name]);
  useLayoutEffect(() => {
    if (!session?.admitted) return;
    scrollTo({ top: 0, behavior: "instant" });
    main.current.focus({ preventScroll: true });
  }, [path, query.name, session?.admitted]);

  let content = error ? html`<${Failure} error=${error} />` : html`<${Loading} />`;
  const isOpen = (name) => !NEEDED[name] || hasRole(session, NEEDED[name]);
  if (session && !session.admitted) content = html`<${SignIn} />`;
  else if (session && !isOpen(section))
    content = html`<${DeadEnd}>This view needs a token with the role “${NEEDED[section]}”.<//>`;
  else if (session) content = html`<${View} key=${path} ids=${pattern.exec(path).slice(1)} query=${query} />`;

  return html`
    <header class="masthead">
      <a class="brand" href="#/"><img src="static/icon.svg" alt="" width="28" height="28" />tictac</a>
      <nav aria-label="Main">
        ${Object.entries(SECTIONS)
          .filter(([name]) => isOpen(name))
          .map(
            ([name, href]) =>
              html`<a href=${href} aria-current=${name === section ? "page" : null}>${name}</a>`,
          )}
      </nav>
      ${
        session?.guarded &&
        session.admitted &&
        html`
          <div class="row who">
            <span>${session.name ?? "The server’s token"} <span class="tag">${session.role}</span></span>
            <button class="quiet" onClick=${() => leaving.run(leave)}>Sign out</button>
          </div>
        `
      }
    </header>
    <main tabindex="-1" ref=${main} class=${dragging ? "dragging" : null}>
      ${outage && html`<${Notice} kind="outage">${sentence(outage)} This page keeps trying.<//>`}
      <${Failure} ...${leaving} />
      ${news && html`<${Notice} kind="news">${news}<//>`}
      ${session?.admitted && View !== Home && html`<${Tray} />`}
      <${Session} value=${session}>${content}<//>
    </main>
  `;
}

render(html`<${Page} />`, document.body);
