// A small league of bots, for visitors who have no archive at hand.

import { range } from "../view.js";

const CARE = { Hawk: 1, Heron: 0.85, Magpie: 0.6, Sparrow: 0.3, Dodo: 0 }; // how often a bot sees a threat
const [ROUNDS, K] = [60, 3];

export function sampleLeague() {
  const names = Object.keys(CARE);
  const pairings = names.flatMap((altair) =>
    names.filter((ezio) => ezio !== altair).map((ezio) => [altair, ezio]),
  );
  const rows = range(1, ROUNDS).flatMap((round) => {
    const size = round % 4 ? 3 : 4;
    return pairings.map((players) => `${players},${size},${K},${play(size, players).join(" ")}\n`);
  });
  return new File(["altair,ezio,size,k,moves\n", ...rows], "sample-league.csv");
}

function play(size, players) {
  const moves = [];
  const completes = (turn) => (sector) =>
    hasLine(size, [...moves.filter((_, at) => at % 2 === turn), sector]);
  for (let turn = 0; moves.length < size ** 2; turn = 1 - turn) {
    const blanks = range(1, size ** 2).filter((sector) => !moves.includes(sector));
    const urgent =
      Math.random() < CARE[players[turn]] &&
      (blanks.find(completes(turn)) ?? blanks.find(completes(1 - turn)));
    const sector = urgent || blanks[Math.floor(Math.random() * blanks.length)];
    const wins = completes(turn)(sector);
    moves.push(sector);
    if (wins) break;
  }
  return moves;
}

function hasLine(size, sectors) {
  const cells = sectors.map((sector) => sector + Math.ceil(sector / size)); // a gap after each row
  const startsLine = (cell, step) => range(1, K - 1).every((count) => cells.includes(cell + count * step));
  return cells.some((cell) => [1, size, size + 1, size + 2].some((step) => startsLine(cell, step)));
}
