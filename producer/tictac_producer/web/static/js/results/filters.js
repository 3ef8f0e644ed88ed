// The filters of each kind of result. They have the API's names, in the address too.

import { SIZES, VARIANTS, VERDICTS } from "../declared.js";

// Each is declared as `FormField` takes it. `expects` words what a damaged link or a typing error lacks.
const choice = (label, choices) => ({ label, choices, placeholder: "Any", expects: "one of its choices" });
const whole = (label, least, most) => ({
  label,
  bounds: [least, most],
  placeholder: "Any",
  expects: `a whole number from ${least}${most ? ` to ${most}` : ""}`,
});
const span = (label) => ({
  label,
  placeholder: "7 or 5..9",
  expects: "a number, or a range such as 5..9, 5.. or ..9",
});
const check = (label) => ({ label, check: true, expects: "on or off" });

const file = { label: "File", placeholder: "Part of a name", expects: "part of a file’s name" };
const tag = {
  label: "Tag",
  many: true,
  placeholder: "name=value",
  expects: "name=value with each name once, or a comparison such as elo>=1500",
};
const size = whole("Size", ...SIZES);
const rules = { k: whole("In a line", ...SIZES), variant: choice("Variant", Object.keys(VARIANTS)) };
const player = { label: "Player", placeholder: "Full name", expects: "a name" };
const verdict = choice("Verdict", VERDICTS);

const FURTHER = {
  opponent: { ...player, label: "Opponent", expects: "another player’s name" },
  ...rules,
  opening: whole("Opening sector", 1, 400),
  length: span("Moves"),
  decided_at: span("Won at move"),
  decided_by: whole("Won by move", 1, 400),
  game: whole("Game number", 1),
  through: {
    label: "Through position",
    placeholder: "5 1 or h8 i9",
    expects: "different moves, such as 5 1 or h8 i9",
  },
  symmetric: check("Rotations and mirrors too"),
  distinct: check("No repeated games"),
  disputed: check("Disputed results only"),
};
const GAMES = { player, verdict, size, file, tag, ...FURTHER };
const without = (name) => Object.fromEntries(Object.entries(GAMES).filter(([each]) => each !== name));

/** For each tab, and for one player's page. The first five are always in sight. */
export const FILTERS = {
  verdicts: GAMES,
  players: GAMES,
  player: without("player"),
  openings: without("through"),
  mistakes: {
    player,
    side: choice("Side", ["Altair", "Ezio"]),
    outcome_before: choice("Outcome before", ["win", "draw"]),
    outcome_after: choice("Outcome after", ["draw", "loss"]),
    move: span("At move"),
    ...GAMES,
  },
  moves: {
    to_move: choice("To move", ["X", "O"]),
    outcome: choice("Proven outcome", ["win", "draw", "loss"]),
    size,
    file,
    tag,
    ...rules,
    status: choice("Status", ["move", "draw", ["game_over", "Game Over"]]),
    winner: choice("Winner", ["X", "O"]),
    rules: choice("Rules", ["line", "score"]),
    strategy: choice("Strategy", ["search", "classic", "windows"]),
  },
  rejects: { code: { label: "Code", placeholder: "Any", expects: "a code" }, file },
};

/** The part of an address's query that holds a tab's filters. */
export const givenFilters = (tab, query) =>
  Object.fromEntries(
    Object.entries(query).filter(
      ([name, value]) =>
        Object.hasOwn(FILTERS[tab], name) && (FILTERS[tab][name].check ? value === "true" : value.length),
    ),
  );

/** As the API and the command line take them. A file is found by any part of its name, unless that is a glob. */
export function apiFilters(tab, query) {
  const { to_move: toMove, file: part, ...rest } = givenFilters(tab, query);
  const glob = part && (/[*?]/.test(part) ? part : `*${part.replaceAll("[", "?")}*`);
  return { ...(toMove && { player: toMove }), ...(glob && { file: glob }), ...rest };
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
