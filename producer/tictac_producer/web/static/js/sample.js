// Random games, for visitors who have no archive at hand.

import { range } from "./dom.js";

const GAMES_OF_SIZE = { 3: 3000, 4: 1500, 5: 500 };

export function sampleArchive() {
  const lines = Object.entries(GAMES_OF_SIZE).flatMap(([size, games]) =>
    range(1, games).map(() => `${size} ${shuffled(range(1, size * size)).join(" ")}\n`),
  );
  return new File(shuffled(lines), "random-games.txt");
}

function shuffled(items) {
  for (let last = items.length - 1; last > 0; last--) {
    const other = Math.floor(Math.random() * (last + 1));
    [items[last], items[other]] = [items[other], items[last]];
  }
  return items;
}
