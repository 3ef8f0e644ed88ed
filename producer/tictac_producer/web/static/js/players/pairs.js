// Each two players head to head, with a sequential test if the address asks for one.

import { linkWith } from "../address.js";
import { withInterval } from "../charts/intervals.js";
import { Notes } from "../parts/notices.js";
import { column, columnsOf } from "../parts/table.js";
import { FirstRows, Summary } from "../results/summary.js";
import { html } from "../view.js";
import { fixed, number, percent } from "../words.js";

const pair = columnsOf("pairs");
const TEST = { name: "sprt", label: "Sequential test", placeholder: "0,10" };

export const playerLink = (name, opponent = null) =>
  linkWith({ name, opponent, player: null, after: null, sort: null, rows: null });
export const linkedName = {
  show: (name) => html`<a href=${playerLink(name)}>${name}</a>`,
  kind: "name lead player",
};

/** The filters with the address's test, once that is typed to its end. */
export const tested = (filters, { sprt }) => ({ ...filters, sprt: /,.*\d/.test(sprt) ? sprt : null });

export const results = ({ wins, draws, losses }) => [wins, draws, losses].map(number).join(" – ");
export const pentanomial = (counts) => counts.map(number).join(" · ");

const columns = (shown) => [
  pair("player", linkedName),
  pair("opponent", { ...linkedName, kind: "name player" }),
  pair("games"),
  column("Wins, draws, losses", results, "number"),
  pair("pentanomial", { title: "Pairs with 0 to 2 points", show: pentanomial, kind: "number" }),
  pair("los", {
    title: "Likely stronger",
    show: (los) => (los > 0.995 ? ">99%" : los < 0.005 ? "<1%" : percent(los)),
  }),
  pair("llr", { title: "Test", show: (llr, { sprt }) => `${sprt ?? "Open"} (${fixed(llr, 2)})` }),
  ...withInterval(pair("elo", { title: "Elo lead" }), fixed, shown),
];

/** `pairs` is the resource for these `parameters`. What the standings have `said` is not repeated. */
export const Pairs = ({ title, tab, pairs, parameters, said = [] }) => html`
  <${Summary} title=${title} question="pairs" tab=${tab} parameters=${parameters} option=${TEST} of=${pairs}>
    ${({ records, notices }) =>
      records.length > 0 &&
      html`
        <${Notes} notices=${notices.filter((text) => !said.includes(text))} />
        <${FirstRows} label=${title} columns=${columns} records=${records} />
      `}
  <//>
`;
