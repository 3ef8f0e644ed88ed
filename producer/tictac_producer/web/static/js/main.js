// The frame of the page, and the view that the address names.

import { HOME, address } from "./address.js";
import { DeadEnd, Failure, Loading, Notice, sentence } from "./parts/notices.js";
import { outages, useAction } from "./requests.js";
import { signOut, useSession } from "./session.js";
import { useDrops } from "./uploads/dropped.js";
import { Tray } from "./uploads/tray.js";
import { forgetUploads } from "./uploads/uploads.js";
import { html, render, useLayoutEffect, useRef } from "./view.js";
import { Home } from "./views/home.js";
import { Explore, Job } from "./views/job.js";
import { Play } from "./views/play.js";
import { Replay } from "./views/replay.js";
import { SignIn } from "./views/sign-in.js";

const SECTIONS = { Jobs: "#/", Explore: "#/explore", Play: "#/play", API: "docs" };

// A view takes {ids, query}.
const ROUTES = [
  [HOME, "Jobs", Home],
  [/^\/jobs\/(\d{1,9})\/?$/, "Jobs", Job],
  [/^\/jobs\/(\d{1,9})\/games\/([1-9]\d{0,14})$/, "Jobs", Replay],
  [/^\/explore$/, "Explore", Explore],
  [/^\/play$/, "Play", Play],
  [/^\/api$/, "API", () => location.replace(SECTIONS.API)],
  [
    /^/,
    null,
    () => html`<${DeadEnd}>There is no page at this address. The link may be cut short or mistyped.<//>`,
  ],
];

function Page() {
  const { path, query, news } = address.use();
  const [pattern, section, View] = ROUTES.find(([each]) => each.test(path));
  const { data: session, error } = useSession();
  const [outage] = outages.use();
  const leaving = useAction();
  const main = useRef(null);
  const dragging = useDrops(session?.admitted);

  useLayoutEffect(() => {
    if (!session?.admitted) return forgetUploads();
    scrollTo(0, 0);
    main.current.focus({ preventScroll: true });
  }, [path, session?.admitted]);

  let content = error ? html`<${Failure} error=${error} />` : html`<${Loading} />`;
  if (session?.admitted)
    content = html`<${View} key=${path} ids=${pattern.exec(path).slice(1)} query=${query} />`;
  else if (session) content = html`<${SignIn} />`;

  return html`
    <header class="masthead">
      <a class="brand" href="#/"><img src="static/icon.svg" alt="" width="28" height="28" />tictac</a>
      <nav aria-label="Main">
        ${Object.entries(SECTIONS).map(
          ([name, href]) =>
            html`<a href=${href} aria-current=${name === section ? "page" : null}>${name}</a>`,
        )}
      </nav>
      ${
        session?.guarded &&
        session.admitted &&
        html`<button class="quiet" onClick=${() => leaving.run(signOut)}>Sign out</button>`
      }
    </header>
    <main tabindex="-1" ref=${main} class=${dragging ? "dragging" : null}>
      ${outage && html`<${Notice} kind="outage">${sentence(outage)} This page keeps trying.<//>`}
      <${Failure} ...${leaving} />
      ${news && html`<${Notice} kind="news">${news}<//>`}
      ${session?.admitted && View !== Home && html`<${Tray} />`}
      ${content}
    </main>
  `;
}

render(html`<${Page} />`, document.body);
