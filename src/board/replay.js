const SHORTEST_TICK_MS = 20;

/** Optimal play from a position. It is a side line, which leaves the game as it was. */
export class Replay {
  playing = false;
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

  /** @param {number} speed In moves a second. */
  play(speed) {
    this.pause();
    this.playing = true;
    if (this.ply === this.end) this.ply = this.start;
    const stride = Math.ceil((speed * SHORTEST_TICK_MS) / 1000);
    this.#timer = setInterval(() => this.#advance(stride), (1000 * stride) / speed);
  }

  pause() {
    clearInterval(this.#timer);
    this.playing = false;
  }

  /** @param {number} stride */
  #advance(stride) {
    if (this.ply === this.played.length) return;
    this.ply = Math.min(this.ply + stride, this.played.length);
    if (this.ply === this.end) this.pause();
    this.#onTick();
  }
}
