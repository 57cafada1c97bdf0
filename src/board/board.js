// The page's state, and all that a person can do to it. Nothing here touches the document.

import { parseAddress } from "./address.js";
import { Analysis } from "./analysis.js";
import { afterMove, isComputersTurn, isOver, movesOnBoard, playerAfter } from "./game.js";
import { isMistake } from "./grades.js";
import { record } from "./history.js";
import { Job } from "./job.js";
import { InputError } from "./numbers.js";
import { Replay } from "./replay.js";
import * as server from "./server.js";

/** @import { Game, Side } from "./game.js" */

// Fixed, so that the page is playable before any call has been answered.
const OPENING = "nums=75,37,44,95,21,59,46,19,32,88,51,53&you=one&level=medium";
// Long enough to see one's own move land.
const THINKING_MS = 350;

const randomSeed = () => BigInt(crypto.getRandomValues(new Uint32Array(1))[0]);

export class Board {
  game = parseAddress(OPENING);
  analysis = new Analysis();
  /** @type {Replay | null} */
  replay = null;
  /** Of the replay, in moves a second. */
  speed = 1;
  /** @type {InputError | null} */
  #badAddress = null;
  /** @type {server.Puzzle | null} */
  #wantedPuzzle = null;
  #render;
  #jobs;

  /** @param {() => void} render */
  constructor(render) {
    this.#render = render;
    this.#jobs = {
      deal: new Job((signal) => this.#fetchPuzzle(signal), render),
      opponent: new Job((signal) => this.#fetchReply(signal), render),
      trace: new Job((signal) => this.#fetchReplay(signal), render),
      hints: new Job((signal) => this.#fetchHints(signal), render),
      review: new Job((signal) => this.#fetchReview(signal), render),
    };
  }

  /** @returns {Game} The game, or the replay while there is one. */
  get shown() {
    return this.replay ? { ...this.game, played: this.replay.played, ply: this.replay.ply } : this.game;
  }

  get problem() {
    return this.#badAddress ?? Object.values(this.#jobs).find((job) => job.failure)?.failure ?? null;
  }

  get canTake() {
    return !this.replay && !isOver(this.game) && !isComputersTurn(this.game);
  }

  /** The computer waits among undone moves, or looking back through a game would overwrite it. */
  get computerWaits() {
    return !this.replay && isComputersTurn(this.game) && this.game.ply < this.game.played.length;
  }

  /** The first ply that undo reaches. */
  get firstPly() {
    return this.replay?.start ?? 0;
  }

  /** @param {string} fragment */
  open(fragment) {
    try {
      const game = parseAddress(fragment || OPENING);
      this.#wantedPuzzle = null;
      this.#dropReplay();
      this.#amend(game);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.#badAddress = error;
      this.#update();
    }
  }

  /** @param {readonly bigint[]} nums */
  start(nums) {
    this.#advance({ nums, played: "", ply: 0, seed: randomSeed() });
  }

  /** @param {Omit<server.Puzzle, "seed">} puzzle */
  deal(puzzle) {
    this.#wantedPuzzle = { ...puzzle, seed: randomSeed() };
    this.#update();
  }

  /** @param {Partial<Pick<Game, "you" | "level" | "hints" | "review">>} settings */
  configure(settings) {
    this.#amend(settings);
  }

  /** @param {Side} side */
  take(side) {
    if (this.canTake) this.#advance(afterMove(this.game, side));
  }

  /** @param {number} ply */
  jump(ply) {
    if (ply < this.firstPly) this.#dropReplay();
    if (!this.replay) return this.#amend({ ply });
    this.replay.pause();
    this.replay.ply = ply;
    this.#update();
  }

  /** @param {1 | -1} direction Redo or undo. Against the computer, it goes on to the person's own turn. */
  step(direction) {
    const { shown } = this;
    const skips = !this.replay && isComputersTurn({ ...shown, ply: shown.ply + direction });
    const ply = shown.ply + direction * (skips ? 2 : 1);
    this.jump(Math.max(this.firstPly, Math.min(ply, shown.played.length)));
  }

  /** Makes the position on show the latest of the game. */
  playOn() {
    this.#advance({ played: movesOnBoard(this.shown), ply: this.shown.ply });
  }

  nextMistake() {
    const mistakes = this.analysis.reviewed.filter(isMistake);
    const next = mistakes.find((move) => move.ply > this.shown.ply) ?? mistakes[0];
    if (next) this.jump(next.ply);
  }

  /** Takes back the last move on the board, and seats the person in the place of whoever made it. */
  retryMove() {
    const { played, ply, you } = this.shown;
    this.#advance({ played: played.slice(0, ply - 1), ply: ply - 1, you: you === "both" ? you : playerAfter(ply - 1) });
  }

  playOrPause() {
    const { game } = this;
    this.replay ??= new Replay(isOver(game) ? "" : movesOnBoard(game), game.nums.length, () => this.#update());
    if (this.replay.playing) this.replay.pause();
    else this.replay.play(this.speed);
    this.#update();
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.speed = speed;
    if (this.replay?.playing) this.replay.play(speed);
  }

  leaveReplay() {
    this.#dropReplay();
    this.#update();
  }

  /** Goes on after the problem: failed calls are made again, and a bad address gives way to the game on show. */
  recover() {
    for (const job of Object.values(this.#jobs)) if (job.failure) job.want(null);
    this.#amend({}, Boolean(this.#badAddress));
  }

  #dropReplay() {
    this.replay?.pause();
    this.replay = null;
  }

  /** @param {Partial<Game>} change One that the browser's Back takes back. */
  #advance(change) {
    this.#wantedPuzzle = null;
    this.#dropReplay();
    this.#amend(change, true);
  }

  /** @param {Partial<Game>} change */
  #amend(change, newEntry = false) {
    this.game = { ...this.game, ...change };
    this.#badAddress = null;
    record(this.game, newEntry);
    this.#update();
  }

  #update() {
    const { shown, replay } = this;
    const { nums, played, level, seed } = shown;
    const thinks = !replay && isComputersTurn(shown) && !this.computerWaits;
    this.analysis.follow(shown);
    this.#jobs.deal.want(this.#wantedPuzzle && [this.#wantedPuzzle]);
    this.#jobs.opponent.want(thinks ? [nums, played, level, seed] : null);
    this.#jobs.trace.want(replay && [replay]);
    this.#jobs.hints.want(shown.hints && !replay && !isOver(shown) ? [nums, movesOnBoard(shown)] : null);
    this.#jobs.review.want(shown.review ? [nums, played] : null);
    this.#render();
  }

  /** @param {AbortSignal} signal */
  async #fetchPuzzle(signal) {
    if (this.#wantedPuzzle) this.start(await server.deal(this.#wantedPuzzle, signal));
  }

  /** @param {AbortSignal} signal */
  async #fetchReply(signal) {
    const pause = new Promise((resolve) => setTimeout(resolve, THINKING_MS));
    const side = await server.chooseMove(this.game, signal);
    await pause;
    signal.throwIfAborted();
    this.#amend(afterMove(this.game, side));
  }

  /** @param {AbortSignal} signal */
  async #fetchReplay(signal) {
    const { replay } = this;
    if (!replay) return;
    for await (const moves of server.trace({ ...this.game, ply: replay.start }, replay.played.length, signal)) {
      replay.played += moves.map((move) => move.side).join("");
      this.analysis.addEvaluations(moves);
      this.#update();
    }
  }

  /** @param {AbortSignal} signal */
  async #fetchHints(signal) {
    const { game, analysis } = this;
    if (analysis.evaluations[game.ply]) return;
    analysis.addEvaluations([{ ply: game.ply + 1, evaluation: await server.evaluate(game, signal) }]);
  }

  /** @param {AbortSignal} signal */
  async #fetchReview(signal) {
    const { shown, analysis } = this;
    if (analysis.reviewed.length === shown.played.length) return;
    for await (const moves of server.review(shown, analysis.reviewed.length, signal)) {
      analysis.addReviewed(moves);
      this.#render();
    }
  }
}
