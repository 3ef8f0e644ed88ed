// A job's records: a tab for each kind, filters, a page of the table, and the exports.

import { get, withQuery } from "../api.js";
import { fill, h } from "../dom.js";
import { isActive, number, plural } from "../words.js";
import { labelled, select } from "./controls.js";
import { empty, failure } from "./notices.js";
import { KINDS } from "./record-kinds.js";
import { table } from "./table.js";

const PAGE = 25;

/** `asked` is {tab, after, ...filters}, and `onChange` is told each new one. Returns {element, update, ask}. */
export function explorer(job, asked, onChange, signal) {
  const tabs = h("div.tabs", { role: "group", "aria-label": "Kind of record" });
  const form = h("form.fields.filters", { onchange: onFilter, onsubmit: onFilter });
  const [body, total, exports, pager] = [
    h("div"),
    h("span.muted", { role: "status" }),
    h("div.row"),
    h("div.row"),
  ];
  const element = h(
    "section.card.flush",
    tabs,
    form,
    body,
    h("footer.row.spread", h("div.row", total, exports), pager),
  );
  let earlier = []; // where the pages before this one began
  let loading = new AbortController();
  let pageIsFull = false;
  let formKind;

  const kind = () =>
    Object.hasOwn(KINDS, asked.tab)
      ? asked.tab
      : (Object.keys(KINDS).find((name) => job[name]) ?? "verdicts");
  const filters = () => Object.fromEntries(KINDS[kind()].filters.map(({ name }) => [name, asked[name]]));

  function onFilter(event) {
    event.preventDefault();
    ask({ tab: kind(), ...Object.fromEntries(new FormData(form)) });
  }

  function ask(next, pagesBefore = []) {
    [asked, earlier] = [next, pagesBefore];
    onChange(asked);
    drawControls();
    return load();
  }

  function drawControls() {
    drawTabs();
    if (formKind !== kind()) fill(form, KINDS[(formKind = kind())].filters.map(filterControl));
    for (const control of form.elements) control.value = asked[control.name] ?? "";
    const url = (format) => withQuery(`api/${kind()}`, { job: job.job, ...filters(), format });
    const download = (format, text) =>
      h("a.button.small", { href: url(format), download: true }, `↓ ${text}`);
    fill(exports, download("csv", "CSV"), download("jsonl", "JSON Lines"));
  }

  function drawTabs() {
    const tab = ([name, { title }]) =>
      h(
        "button",
        { "aria-pressed": String(name === kind()), "data-key": name, onclick: () => ask({ tab: name }) },
        title,
        h("span.count", number(job[name])),
      );
    fill(tabs, Object.entries(KINDS).map(tab));
  }

  async function load({ withPage = true } = {}) {
    loading.abort();
    loading = new AbortController();
    const either = AbortSignal.any([signal, loading.signal]);
    const read = (more) => get(`api/${kind()}`, { job: job.job, ...filters(), ...more }, either);
    try {
      if (withPage) {
        pageIsFull = false;
        drawPage(await read({ limit: PAGE, after: asked.after }));
      }
      // Counting may take longer than a page, so nothing waits for it.
      read({ limit: 1, count: true }).then(
        ({ total: count }) => fill(total, plural(count, KINDS[kind()].noun)),
        () => fill(total),
      );
    } catch (error) {
      if (either.aborted) return;
      fill(body, failure(error));
      for (const part of [total, exports, pager]) fill(part);
    }
  }

  function drawPage({ records, next }) {
    const { title, columns } = KINDS[kind()];
    const used = columns.filter(({ needs }) => !needs || records.some((record) => record[needs]));
    pageIsFull = Boolean(next);
    fill(body, records.length ? table(title, used, records) : nothing());
    const turn = (key, text, enabled, after, before) => {
      const onclick = () => enabled && ask({ ...asked, after }, before);
      return h("button.small", { "aria-disabled": String(!enabled), "data-key": key, onclick }, text);
    };
    fill(
      pager,
      turn(
        "back",
        asked.after && !earlier.length ? "← First" : "← Previous",
        asked.after,
        earlier.at(-1),
        earlier.slice(0, -1),
      ),
      turn("on", "Next →", next, next, [...earlier, asked.after]),
    );
  }

  function nothing() {
    if (job[kind()]) {
      return empty(
        "Nothing matches",
        "Loosen a filter, or start afresh.",
        h("button", { onclick: () => ask({ tab: kind() }) }, "Clear the filters"),
      );
    }
    if (isActive(job)) return empty("Nothing yet", "Results appear here as the work is done.");
    return empty(`No ${KINDS[kind()].title.toLowerCase()}`, KINDS[kind()].none);
  }

  /** Follow the job, without disturbing a filter that is being typed or a page that is being read. */
  function update(latest) {
    job = latest;
    const sameKind = formKind === kind();
    if (sameKind) drawTabs();
    else drawControls();
    return load({ withPage: !(sameKind && pageIsFull) });
  }

  return { element, update, ask };
}

function filterControl({ name, title, choices, input }) {
  return labelled(
    title,
    choices ? select({ name }, [["", "Any"], ...choices]) : h("input", { name, ...input }),
  );
}
