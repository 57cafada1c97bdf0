/** @import { Game } from "./game.js" */
/** @import { Evaluation, ReviewedMove } from "./server.js" */

/** What the server has said of the moves on show, so that nothing is asked twice. */
export class Analysis {
  /** @type {(Evaluation | undefined)[]} The choice after each count of moves. */
  evaluations = [];
  /** @type {readonly ReviewedMove[]} From the first move on, with no gaps. It is replaced, never changed. */
  reviewed = [];
  /** @type {Pick<Game, "nums" | "played">} */
  #line = { nums: [], played: "" };

  /** @param {Game} game What does not hold for it is forgotten. */
  follow({ nums, played }) {
    const old = this.#line;
    this.#line = { nums, played };
    if (nums !== old.nums) {
      this.evaluations = [];
      this.reviewed = [];
    } else if (!played.startsWith(old.played)) {
      let shared = 0;
      while (played[shared] === old.played[shared]) shared++;
      this.evaluations = this.evaluations.slice(0, shared + 1);
      this.reviewed = this.reviewed.slice(0, shared);
    }
  }

  /** @param {{ ply: number, evaluation: Evaluation }[]} moves */
  addEvaluations(moves) {
    for (const { ply, evaluation } of moves) this.evaluations[ply - 1] = evaluation;
  }

  /** @param {ReviewedMove[]} moves */
  addReviewed(moves) {
    this.addEvaluations(moves);
    this.reviewed = this.reviewed.concat(moves);
  }
}
