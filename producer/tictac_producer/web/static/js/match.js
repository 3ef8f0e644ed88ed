// A game against the engine. The server applies the rules; this only remembers what it said.

import { post } from "./api.js";
import { range } from "./dom.js";

export class Match {
  /** `settings` holds size, k, rules and strategy. */
  constructor(settings, signal) {
    this.settings = settings;
    this.signal = signal;
    const board = range(1, settings.size).map(() => Array(settings.size).fill(0));
    this.states = [{ board, lines: [], x_points: 0, o_points: 0, status: "move", winner: null }];
    this.sectors = [];
  }

  get state() {
    return this.states.at(-1);
  }

  get over() {
    return this.state.status !== "move";
  }

  get turn() {
    return this.sectors.length % 2 ? "O" : "X";
  }

  get lines() {
    return this.states.flatMap((state) => state.lines);
  }

  async play(sector) {
    const { size } = this.settings;
    const place = { row: Math.floor((sector - 1) / size), col: (sector - 1) % size };
    this.states.push(await post("api/play", { ...this.#position(), ...place }, this.signal));
    this.sectors.push(sector);
  }

  best(strategy) {
    return post("api/best-move", { ...this.#position(), strategy }, this.signal);
  }

  /** Go back to where `player` last had to move. */
  takeBack(player) {
    do {
      this.states.pop();
      this.sectors.pop();
    } while (this.turn !== player);
  }

  #position() {
    const { k, rules } = this.settings;
    return { board: this.state.board, player: this.turn, k, rules };
  }
}
