// The calls that the board's state asks for, and what each does with its answer.

import { isComputersTurn, isOver, movesOnBoard } from "./game.js";
import { Job } from "./job.js";
import * as server from "./server.js";

/** @import { Board } from "./board.js" */
/** @import { Call } from "./job.js" */

// Long enough to see one's own move land.
const THINKING_MS = 350;
// In moves a second. Nobody reads the blocks of a faster replay.
const MAX_EXPLAINED_SPEED = 3;

export class Jobs {
  #board;
  #onChange;
  #jobs;

  /**
   * @param {Board} board
   * @param {() => void} onChange
   */
  constructor(board, onChange) {
    this.#board = board;
    this.#onChange = onChange;
    this.#jobs = {
      deal: new Job((call) => this.#deal(call), onChange),
      opponent: new Job((call) => this.#reply(call), onChange),
      trace: new Job((call) => this.#trace(call), onChange),
      hints: new Job((call) => this.#evaluate(call), onChange),
      why: new Job((call) => this.#explain(call), onChange),
      review: new Job((call) => this.#review(call), onChange),
    };
  }

  get failure() {
    return Object.values(this.#jobs).find((job) => job.failure)?.failure ?? null;
  }

  get isSlow() {
    return Object.values(this.#jobs).some((job) => job.isSlow);
  }

  get isTooFastToExplain() {
    return Boolean(this.#board.replay?.playing) && this.#board.speed > MAX_EXPLAINED_SPEED;
  }

  /** @param {"deal" | "why" | "review"} name */
  hasFailed(name) {
    return this.#jobs[name].failure !== null;
  }

  /** Forgets the failures, and the calls that are still out. The next update makes each anew. */
  reset() {
    for (const job of Object.values(this.#jobs)) job.want(null);
  }

  update() {
    const { game, replay, wantedPuzzle, isDealing, computerWaits, analysis } = this.#board;
    const { nums, played, ply, level, seed } = game;
    const { left, right } = analysis.span;
    const thinks = !replay && !isDealing && isComputersTurn(game) && !computerWaits;
    const explains = game.why && left <= right && right - left < server.MAX_EXPLAINED && !this.isTooFastToExplain;
    this.#jobs.deal.want(wantedPuzzle && [wantedPuzzle]);
    this.#jobs.opponent.want(thinks ? [nums, played, ply, level, seed] : null);
    this.#jobs.trace.want(replay && [replay]);
    this.#jobs.hints.want(game.hints && !replay && !isOver(game) ? [nums, movesOnBoard(game)] : null);
    this.#jobs.why.want(explains ? [nums, left, right] : null);
    this.#jobs.review.want(game.review ? [nums, played] : null);
  }

  /** @param {Call} call */
  async #deal(call) {
    const { wantedPuzzle } = this.#board;
    if (wantedPuzzle) this.#board.start(await server.deal(wantedPuzzle, call));
  }

  /** @param {Call} call */
  async #reply(call) {
    const pause = new Promise((resolve) => setTimeout(resolve, THINKING_MS));
    const side = await server.chooseMove(this.#board.game, call);
    await pause;
    call.signal.throwIfAborted();
    this.#board.answer(side);
  }

  /** @param {Call} call */
  async #trace(call) {
    const { game, replay } = this.#board;
    if (!replay) return;
    for await (const moves of server.trace({ ...game, ply: replay.start }, replay.played.length, call)) {
      replay.add(moves);
      this.#onChange();
    }
  }

  /** @param {Call} call */
  async #evaluate(call) {
    const { game, analysis } = this.#board;
    const evaluation = analysis.evaluations[game.ply] ?? (await server.evaluate(game, call));
    analysis.evaluations[game.ply] = evaluation;
  }

  /** @param {Call} call */
  async #explain(call) {
    const { game, analysis } = this.#board;
    if (!analysis.explanation) analysis.addExplanation(await server.explain(game.nums, analysis.span, call));
  }

  /** @param {Call} call */
  async #review(call) {
    const { game, analysis } = this.#board;
    if (analysis.reviewed.length === game.played.length) return;
    for await (const moves of server.review(game, analysis.reviewed.length, call)) {
      analysis.addReviewed(moves);
      this.#onChange();
    }
  }
}
