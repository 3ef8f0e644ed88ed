// The options of an upload, and the readers' advice in the words of those fields.

import { RULES, SIZES, VARIANTS } from "../words.js";

const STATED = "As in the file";

/** In groups. Each is declared as `FormField` takes it, under the name that the API has for it. */
export const optionGroups = ({ layouts = [], fields = [], max_nodes: mostNodes } = {}) => ({
  Reading: {
    size: { label: "Field size", bounds: SIZES, placeholder: STATED, hint: "15 for 15×15" },
    k: { label: "In a line to win", bounds: SIZES, placeholder: STATED, hint: "5 for gomoku" },
    variant: { label: "Variant", choices: VARIANTS, placeholder: STATED, hint: "Which runs win" },
    base: {
      label: "Counts from",
      choices: [0, 1],
      placeholder: "Detect",
      hint: "The first sector, row and column",
    },
    tiles: { label: "Tile symbols", placeholder: "X,O,BLANK", hint: "Such as 1,-1,0" },
    layout: {
      label: "Layout",
      choices: layouts.map((name) => [name, name]),
      placeholder: "Detect",
      hint: "In place of the guess",
    },
    encoding: {
      label: "Text encoding",
      placeholder: "Detect",
      suggestions: ["utf-8", "utf-16", "cp1250", "cp1251", "cp1252", "gbk", "shift_jis"],
      hint: "If names look wrong",
    },
    column: {
      label: "Columns",
      many: true,
      placeholder: "field=column",
      suggestions: fields.map((name) => `${name}=`),
      hint: "Such as moves=history",
    },
    only: { label: "Only rows with", many: true, placeholder: "column=value", hint: "Such as valid=yes" },
    include: { label: "Only files named", many: true, placeholder: "Any", hint: "Such as *.psq" },
    exclude: { label: "Skip files named", many: true, placeholder: "None", hint: "Such as notes*" },
  },
  Boards: {
    player: { label: "Side to move", choices: ["X", "O"], placeholder: STATED },
    rules: {
      label: "Rules",
      choices: RULES,
      placeholder: "Detect",
    },
    strategy: { label: "Strategy", choices: ["classic", "windows"], placeholder: "Search" },
    seed: { label: "Random seed", bounds: [0], placeholder: "0" },
    all: { label: "Grade every blank", check: true },
  },
  Job: {
    name: { label: "Job name", placeholder: "The file’s" },
    nodes: { label: "Search budget", bounds: [1, mostNodes], placeholder: "Default" },
  },
});

export const OPTIONS = Object.assign({}, ...Object.values(optionGroups()));

const VALUE = String.raw`\d+\b(?![,.]\d|,-)|\w+=NAME|X,O,BLANK|1,-1,0|one-line|moves\b|grid|cells`;
const FLAG = new RegExp(
  String.raw`(\bgive )?(?<![\w'"-])--(${Object.keys(OPTIONS).join("|")})\b(?: (${VALUE}))?`,
  "g",
);

/** The options that a reason or a note tells the user to give. */
export const advisedIn = (text) => [...text.matchAll(FLAG)].map(([, , name]) => name);

export function reworded(text) {
  let before;
  return text.replace(FLAG, (_, give, name, value) => {
    const [field, isRepeat] = [`“${OPTIONS[name].label}”`, name === before];
    before = name;
    if (give) return `set ${field}${value ? ` to ${value}` : ""}`;
    if (!value) return field;
    return isRepeat ? value : `${field} set to ${value}`;
  });
}

/** The server names the option at fault as the API does. */
export function optionProblem({ field, message, status }) {
  if (status === 0) return { message: "it broke off, as the server did not answer" };
  if (field === "idempotency_key")
    return { message: "this is stored already, with other options. Drop it again to store a second copy" };
  const named = Object.hasOwn(OPTIONS, field) && message.startsWith(`${field} `);
  return { message: reworded(named ? `“${OPTIONS[field].label}”${message.slice(field.length)}` : message) };
}
