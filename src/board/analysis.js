import { position } from "./position.js";

/** @import { Game } from "./game.js" */
/** @import { Evaluation, Explanation, ReviewedMove, Span } from "./server.js" */

/** What the server has said of the game, so that nothing is asked twice. */
export class Analysis {
  /** @type {(Evaluation | undefined)[]} The choice after each count of moves. */
  evaluations = [];
  /** @type {readonly ReviewedMove[]} From the first move on, with no gaps. It is replaced, never changed. */
  reviewed = [];
  /** @type {Span} What remains of the row on show. */
  span = { left: 0, right: -1 };
  /** @type {Map<string, Explanation>} By span, of which alone an explanation tells. */
  #explanations = new Map();
  /** @type {Pick<Game, "nums" | "played">} */
  #line = { nums: [], played: "" };

  /** @param {Game} game What does not hold for it is forgotten. */
  follow({ nums, played }) {
    const old = this.#line;
    this.#line = { nums, played };
    if (nums !== old.nums) {
      this.evaluations = [];
      this.reviewed = [];
      this.span = { left: 0, right: -1 };
      this.#explanations.clear();
    } else if (!played.startsWith(old.played)) {
      let shared = 0;
      while (played[shared] === old.played[shared]) shared++;
      this.evaluations = this.evaluations.slice(0, shared + 1);
      this.reviewed = this.reviewed.slice(0, shared);
    }
  }

  /** @param {Game} shown Tells whether other numbers remain than before. */
  moveTo(shown) {
    const [{ left, right }, old] = [position(shown), this.span];
    this.span = { left, right };
    return left !== old.left || right !== old.right;
  }

  get explanation() {
    return this.#explanations.get(`${this.span.left} ${this.span.right}`);
  }

  /** @param {Explanation} explanation */
  addExplanation(explanation) {
    this.#explanations.set(`${explanation.span.left} ${explanation.span.right}`, explanation);
  }

  /** @param {ReviewedMove[]} moves */
  addReviewed(moves) {
    for (const { ply, evaluation } of moves) this.evaluations[ply - 1] = evaluation;
    this.reviewed = this.reviewed.concat(moves);
  }
}
