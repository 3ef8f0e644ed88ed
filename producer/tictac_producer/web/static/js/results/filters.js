// The filters of each kind of result. They have the API's names, in the address too.

import { FILTERS as DECLARED } from "../declared.js";
import { switchesLast } from "../parts/controls.js";
import { spaced } from "../words.js";

// Where a filter's name does not say enough.
const WORDING = {
  k: { label: "In a line" },
  game: { label: "Game number" },
  opening: { label: "Opening sector" },
  length: { label: "Moves" },
  decided_at: { label: "Won at move" },
  decided_by: { label: "Won by move" },
  termination: { label: "Ending" },
  result: { label: "Player’s result" },
  move: { label: "At move" },
  outcome: { label: "Proven outcome" },
  through: { label: "Through position" },
  symmetric: { label: "Rotations and mirrors too" },
  distinct: { label: "No repeated games" },
  disputed: { label: "Disputed results only" },
  file: { many: false, placeholder: "Part of a name" },
};
const EXAMPLES = {
  NAME: "Full name",
  "NAME=VALUE": "name=value",
  RANGE: "7 or 5..9",
  MOVES: "5 1 or h8 i9",
  TIME: "2026-03-02 18:00",
};

/** As `FormField` takes them, with those that are named `first`, and the switches last. */
function worded(declared, ...first) {
  const word = (name) => ({
    ...declared[name],
    label: spaced(name),
    placeholder: EXAMPLES[declared[name].metavar] ?? "Any",
    ...WORDING[name],
  });
  return Object.fromEntries([...first, ...switchesLast(declared)].map((name) => [name, word(name)]));
}

const GAMES = worded(DECLARED.verdicts, "player", "verdict", "size", "file", "tag");
const without = (name) => Object.fromEntries(Object.entries(GAMES).filter(([each]) => each !== name));
// A board's `player` is X or O. Under that name, the other tabs would hand it a player's name.
const { player: toMove, ...OF_BOARDS } = DECLARED.moves;
const BOARDS = worded({ to_move: toMove, ...OF_BOARDS }, "to_move", "outcome", "size", "file", "tag");

/** For each tab, and for one player's page. The first five are always in sight. */
export const FILTERS = {
  verdicts: GAMES,
  players: GAMES,
  player: without("player"),
  openings: without("through"),
  mistakes: worded(DECLARED.mistakes, "player", "kind", "side", "move", "file"),
  moves: BOARDS,
  accuracy: BOARDS,
  rejects: worded(DECLARED.rejects, "code"),
};

/** The part of an address's query that holds a tab's filters. */
export const givenFilters = (tab, query) =>
  Object.fromEntries(
    Object.entries(query).filter(
      ([name, value]) =>
        Object.hasOwn(FILTERS[tab], name) &&
        (FILTERS[tab][name].check ? value === "true" : trimmed(value ?? "").length),
    ),
  );

const trimmed = (value) => (Array.isArray(value) ? value.map(trimmed).filter(Boolean) : value.trim());

/** As the API and the command line take them. A file is found by any part of its name, unless that is a glob. */
export function apiFilters(tab, query) {
  const typed = Object.entries(givenFilters(tab, query)).map(([name, value]) => [name, trimmed(value)]);
  const { to_move: toMove, file: part, since, ...rest } = Object.fromEntries(typed);
  const glob = part && (/[*?]/.test(part) ? part : `*${part.replaceAll("[", "?")}*`);
  return {
    ...(toMove && { player: toMove }),
    ...(glob && { file: glob }),
    ...(since && { since: zoned(since) }),
    ...rest,
  };
}

/** The page shows times in the browser's zone, and the server would take one without a zone in its own. */
function zoned(time) {
  const [, day, clock = "00:00"] = /^(\d{4}-\d\d-\d\d)(?:[ T]([\d:]+))?$/.exec(time) ?? [];
  return (day && new Date(`${day}T${clock}`).toJSON()) ?? time;
}

/** The command that gives the same numbers. */
export function commandLine(command, parameters) {
  const quoted = (text) => (/^-?\w[\w.,:=/-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
  const flags = Object.entries(parameters).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => {
      const flag = `--${name.replaceAll("_", "-")}`;
      return GAMES[name]?.check ? flag : `${flag} ${quoted(String(value))}`;
    }),
  );
  return ["tictac", command, ...flags].join(" ");
}
