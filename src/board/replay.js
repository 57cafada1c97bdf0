/** @import { Evaluation, Move } from "./server.js" */

const SHORTEST_TICK_MS = 20;

/** Optimal play from a position. It is a side line, which leaves the game as it was. */
export class Replay {
  playing = false;
  /** @type {(Evaluation | undefined)[]} The choice after each count of moves. */
  evaluations = [];
  #timer = 0;
  #onTick;

  /**
   * @param {string} played The moves that lead to the position.
   * @param {number} end The ply at which the game ends.
   * @param {() => void} onTick
   */
  constructor(played, end, onTick) {
    /** It grows as the server's moves come. */
    this.played = played;
    this.start = played.length;
    this.ply = played.length;
    this.end = end;
    this.#onTick = onTick;
  }

  /** @param {Move[]} moves */
  add(moves) {
    this.played += moves.map((move) => move.side).join("");
    for (const { ply, evaluation } of moves) this.evaluations[ply - 1] = evaluation;
  }

  /** @param {number} speed In moves a second. */
  play(speed) {
    this.pause();
    this.playing = true;
    if (this.ply === this.end) this.ply = this.start;
    let lastTick = performance.now();
    // A late tick makes more moves, so that a slow screen keeps the pace.
    const tick = () => {
      const now = performance.now();
      this.#advance(Math.max(1, Math.round(((now - lastTick) * speed) / 1000)));
      lastTick = now;
    };
    this.#timer = setInterval(tick, Math.max(SHORTEST_TICK_MS, 1000 / speed));
  }

  pause() {
    clearInterval(this.#timer);
    this.playing = false;
  }

  /** @param {number} moves */
  #advance(moves) {
    if (this.ply === this.played.length) return;
    this.ply = Math.min(this.ply + moves, this.played.length);
    if (this.ply === this.end) this.pause();
    this.#onTick();
  }
}
