// The page's state, and all that a person can do to it. Nothing here touches the document.

import { formatAddress, parseAddress } from "./address.js";
import { Analysis } from "./analysis.js";
import { afterMove, isComputersTurn, isOver, movesOnBoard, playerAfter } from "./game.js";
import { isMistake } from "./grades.js";
import { record } from "./history.js";
import { Jobs } from "./jobs.js";
import { InputError } from "./numbers.js";
import { Replay } from "./replay.js";

/** @import { Game, PANELS, Side } from "./game.js" */
/** @import { Retry } from "./history.js" */
/** @import { Puzzle } from "./server.js" */

// Fixed, so that the page is playable before any call has been answered.
const OPENING = "nums=75,37,44,95,21,59,46,19,32,88,51,53&you=one&level=medium";

const randomSeed = () => BigInt(crypto.getRandomValues(new Uint32Array(1))[0]);

export class Board {
  game = parseAddress(OPENING);
  analysis = new Analysis();
  /** @type {Replay | null} */
  replay = null;
  /** Of the replay, in moves a second. */
  speed = 1;
  /** @type {Retry | null} Set while the game is another try at a reviewed one. */
  retry = null;
  /** @type {Puzzle | null} */
  wantedPuzzle = null;
  /** Whether a side or a level is still being chosen. The computer does not move meanwhile. */
  isChoosing = false;
  /** @type {number | null} How far one has stepped through the fusions of this position. Null shows their result. */
  stage = null;
  /** @type {InputError | null} */
  #badAddress = null;
  #render;

  /** @param {() => void} render */
  constructor(render) {
    this.#render = render;
    this.jobs = new Jobs(this, () => this.#update());
  }

  /** @returns {Game} The game, or the replay while there is one. */
  get shown() {
    return this.replay ? { ...this.game, played: this.replay.played, ply: this.replay.ply } : this.game;
  }

  get problem() {
    return this.#badAddress ?? this.jobs.failure;
  }

  get canTake() {
    return !this.replay && !isOver(this.game) && !isComputersTurn(this.game);
  }

  /** The computer also waits among undone moves, or looking back through a game would overwrite it. */
  get computerWaits() {
    const { game } = this;
    return !this.replay && isComputersTurn(game) && (this.isChoosing || game.ply < game.played.length);
  }

  /** The first ply that undo reaches. */
  get firstPly() {
    return this.replay?.start ?? 0;
  }

  /** @type {(fragment: string, retry: Retry | null) => void} */
  open(fragment, retry) {
    try {
      const game = parseAddress(fragment || OPENING);
      this.#dropPlans();
      [this.retry, this.#badAddress] = [retry, null];
      this.#amend(game);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.#badAddress = error;
      this.#update();
    }
  }

  /** @param {readonly bigint[]} nums */
  start(nums) {
    this.retry = null;
    this.#advance({ nums, played: "", ply: 0, seed: randomSeed() });
  }

  /** @param {Omit<Puzzle, "seed">} puzzle */
  deal(puzzle) {
    this.wantedPuzzle = { ...puzzle, seed: randomSeed() };
    this.#update();
  }

  /** @param {typeof PANELS[number]} panel */
  toggle(panel) {
    this.#amend({ [panel]: !this.game[panel] });
  }

  /** @param {Partial<Pick<Game, "you" | "level">>} choice It moves for nobody until `settle`. */
  choose(choice) {
    this.isChoosing = true;
    this.#amend(choice);
  }

  settle() {
    if (!this.isChoosing) return;
    this.isChoosing = false;
    this.#update();
  }

  /** @param {Side} side */
  take(side) {
    if (this.canTake) this.#advance(afterMove(this.game, side));
  }

  /** @param {Side} side The computer's. It shares an entry of the browser's history with the move that it answers. */
  answer(side) {
    this.#amend(afterMove(this.game, side));
  }

  /** @param {number} ply */
  jump(ply) {
    if (!this.replay || ply < this.firstPly) return this.jumpInGame(ply);
    this.replay.pause();
    this.replay.ply = ply;
    this.#update();
  }

  /** @param {number} ply Of the game itself, even during a replay. */
  jumpInGame(ply) {
    this.#dropReplay();
    this.#amend({ ply });
  }

  /** @param {1 | -1} direction Redo or undo. Against the computer, it goes on to the person's own turn. */
  step(direction) {
    const { shown } = this;
    const skips = !this.replay && isComputersTurn({ ...shown, ply: shown.ply + direction });
    const ply = shown.ply + direction * (skips ? 2 : 1);
    this.jump(Math.max(this.firstPly, Math.min(ply, shown.played.length)));
  }

  /** @param {number | null} stage */
  showStage(stage) {
    this.replay?.pause();
    this.stage = stage;
    this.#update();
  }

  /** Makes the position on show the latest of the game. */
  playOn() {
    this.#advance({ played: movesOnBoard(this.shown), ply: this.shown.ply });
  }

  nextMistake() {
    const mistakes = this.analysis.reviewed.filter(isMistake);
    const next = mistakes.find((move) => move.ply > this.game.ply) ?? mistakes[0];
    if (next) this.jumpInGame(next.ply);
  }

  /** Takes back the last move on the board, and seats the person in the place of whoever made it. */
  retryMove() {
    const { played, ply, you } = this.game;
    const seat = you === "both" ? you : playerAfter(ply - 1);
    const isFirst = !this.retry;
    this.retry = { reviewed: this.retry?.reviewed ?? formatAddress(this.game), ply, hasSwitched: seat !== you };
    this.#advance({ played: played.slice(0, ply - 1), ply: ply - 1, you: seat }, isFirst);
  }

  leaveRetry() {
    const { retry } = this;
    this.retry = null;
    if (retry) this.#advance(parseAddress(retry.reviewed));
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
    this.jobs.forgetFailures();
    this.#amend({});
  }

  #dropReplay() {
    this.replay?.pause();
    this.replay = null;
  }

  #dropPlans() {
    this.#dropReplay();
    this.wantedPuzzle = null;
    this.isChoosing = false;
  }

  /**
   * @param {Partial<Game>} change One that the browser's Back takes back.
   * @param {boolean} newEntry A whole retry is one entry, so that one Back brings the reviewed game.
   */
  #advance(change, newEntry = !this.retry) {
    this.#dropPlans();
    this.#amend(change, newEntry);
  }

  /** @param {Partial<Game>} change */
  #amend(change, newEntry = false) {
    this.game = { ...this.game, ...change };
    // An address that did not open stays in the history, where it can still be mended.
    record({ game: this.game, retry: this.retry, newEntry: newEntry || Boolean(this.#badAddress) });
    this.#badAddress = null;
    this.#update();
  }

  #update() {
    this.analysis.follow(this.game);
    if (this.analysis.moveTo(this.shown)) this.stage = null;
    this.jobs.update();
    this.#render();
  }
}
