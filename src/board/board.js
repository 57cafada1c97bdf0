// The page's state, and all that a person can do to it. Nothing here touches the document.

import { formatAddress, parseAddress } from "./address.js";
import { Analysis } from "./analysis.js";
import { WATCHED, YOU, computerAt, isComputer } from "./authors.js";
import { afterMoves, isComputersTurn, isOver, movesOnBoard, playerAfter } from "./game.js";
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
  /** Whether the person has let the computer move among undone moves. */
  #mayAnswer = false;
  /** Whether this position was reached by playing or taking back, and not by looking through the game. */
  #isPlaying = false;
  #render;

  /** @param {() => void} render */
  constructor(render) {
    this.#render = render;
    this.jobs = new Jobs(this, () => this.#refresh());
  }

  /** @returns {Game} The game, or the replay while there is one. */
  get shown() {
    const { game, replay } = this;
    if (!replay) return game;
    const { played, start, ply } = replay;
    return { ...game, played, by: game.by.slice(0, start).padEnd(played.length, WATCHED), ply };
  }

  get problem() {
    return this.#badAddress ?? this.jobs.failure;
  }

  /** The mistake that one has gone to in the review. Hints and Why are about it, and not about the next move. */
  get mistake() {
    const move = this.game.review && !this.replay && !this.#isPlaying && this.analysis.reviewed[this.game.ply - 1];
    return move && isMistake(move) ? move : null;
  }

  /** @returns {Game} The position whose choice Why explains. */
  get explained() {
    return this.mistake ? { ...this.game, ply: this.game.ply - 1 } : this.shown;
  }

  get isDealing() {
    return this.wantedPuzzle !== null && !this.jobs.hasFailed("deal");
  }

  get canTake() {
    return !this.replay && !this.isDealing && !isOver(this.game) && !isComputersTurn(this.game);
  }

  /** By itself, the computer overwrites no undone move and no bad address. */
  get computerWaits() {
    const { game } = this;
    const isLookingBack = game.ply < game.played.length && !this.#mayAnswer;
    return !this.replay && isComputersTurn(game) && (this.isChoosing || isLookingBack || this.#badAddress !== null);
  }

  /** The first ply that undo reaches. */
  get firstPly() {
    return this.replay?.start ?? 0;
  }

  /** @type {(fragment: string, retry: Retry | null) => void} */
  open(fragment, retry) {
    this.#dropPlans();
    try {
      const game = parseAddress(fragment || OPENING);
      [this.retry, this.#badAddress] = [retry, null];
      this.#isPlaying = game.ply === game.played.length;
      this.#amend(game);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.#badAddress = error;
      this.#update();
    }
  }

  /** @param {readonly bigint[]} nums */
  start(nums) {
    const you = this.retry?.ownSeat ?? this.game.you;
    this.retry = null;
    this.#dropPlans();
    this.#amend({ nums, played: "", by: "", ply: 0, you, seed: randomSeed() }, { newEntry: true });
  }

  /** @param {Omit<Puzzle, "seed">} puzzle */
  deal(puzzle) {
    this.jobs.reset();
    this.wantedPuzzle = { ...puzzle, seed: randomSeed() };
    this.#update();
  }

  /** @param {typeof PANELS[number]} panel */
  toggle(panel) {
    this.#amend({ [panel]: !this.game[panel] });
  }

  /** @param {Partial<Pick<Game, "you" | "level">>} choice It moves for nobody until `settle`. */
  choose(choice) {
    if (this.retry && choice.you) this.retry = { ...this.retry, ownSeat: null };
    [this.isChoosing, this.#mayAnswer] = [true, false];
    this.#amend(choice);
  }

  settle() {
    if (!this.isChoosing) return;
    this.isChoosing = false;
    this.#update();
  }

  /** @param {Side} side */
  take(side) {
    if (!this.canTake) return;
    const { played, ply } = this.game;
    // Against the computer, a move that is made again gets the answer that it had.
    const isAnswered = played[ply] === side && isComputersTurn({ ...this.game, ply: ply + 1 });
    this.#play(ply, isAnswered ? played.slice(ply, ply + 2) : side, YOU);
  }

  /** @param {Side} side The computer's. */
  answer(side) {
    this.#play(this.game.ply, side, computerAt(this.game.level));
  }

  letComputerMove() {
    [this.isChoosing, this.#mayAnswer] = [false, true];
    this.#amend({});
  }

  /** @param {number} ply */
  jump(ply, { isPlaying = false } = {}) {
    if (!this.replay || ply < this.firstPly) return this.jumpInGame(ply, { isPlaying });
    this.replay.pause();
    this.replay.ply = ply;
    this.#update();
  }

  /** @param {number} ply Of the game itself, even during a replay. */
  jumpInGame(ply, { isPlaying = false } = {}) {
    this.#dropReplay();
    [this.#mayAnswer, this.#isPlaying] = [false, isPlaying];
    this.#amend({ ply });
  }

  /** @param {1 | -1} direction Redo or undo. Against the computer, it goes on to the person's own turn. */
  step(direction) {
    const { shown } = this;
    const skips = !this.replay && isComputersTurn({ ...shown, ply: shown.ply + direction });
    const ply = shown.ply + direction * (skips ? 2 : 1);
    const isPlaying = this.#isPlaying && shown.played.length < shown.nums.length;
    this.jump(Math.max(this.firstPly, Math.min(ply, shown.played.length)), { isPlaying });
  }

  /** @param {number | null} stage */
  showStage(stage) {
    this.replay?.pause();
    this.stage = stage;
    this.#update();
  }

  /** Goes on with the game from the replay's position. */
  playOn() {
    const { replay } = this;
    if (replay) this.#play(replay.start, replay.played.slice(replay.start, replay.ply), WATCHED);
  }

  nextMistake() {
    const mistakes = this.analysis.reviewed.filter(isMistake);
    const next = mistakes.find((move) => move.ply > this.game.ply) ?? mistakes[0];
    if (next) this.jumpInGame(next.ply);
  }

  /** Takes back the last move on the board, and seats the person in the place of whoever made it. */
  retryMove() {
    const { played, by, ply, you } = this.game;
    const start = ply - 1;
    const newEntry = !this.retry;
    const seat = you === "both" ? you : playerAfter(start);
    this.#beginRetry(start, seat);
    this.#dropPlans();
    this.#isPlaying = true;
    this.#amend({ played: played.slice(0, start), by: by.slice(0, start), ply: start, you: seat }, { newEntry });
  }

  leaveRetry() {
    const { retry } = this;
    this.retry = null;
    this.#dropPlans();
    if (retry) this.#amend(parseAddress(retry.reviewed), { newEntry: true });
  }

  playOrPause() {
    const { game } = this;
    this.wantedPuzzle = null;
    this.replay ??= new Replay(isOver(game) ? "" : movesOnBoard(game), game.nums.length, () => this.#refresh());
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
    this.jobs.reset();
    this.#amend({});
  }

  #dropReplay() {
    this.replay?.pause();
    this.replay = null;
  }

  #dropPlans() {
    this.#dropReplay();
    this.wantedPuzzle = null;
    this.isChoosing = this.#mayAnswer = this.#isPlaying = false;
  }

  /** @type {(start: number, seat: Game["you"]) => void} */
  #beginRetry(start, seat) {
    const { game, retry } = this;
    const ownSeat = retry?.ownSeat ?? game.you;
    this.retry = {
      reviewed: retry?.reviewed ?? formatAddress(game),
      ply: start + 1,
      wasComputers: isComputer(game.by[start]),
      ownSeat: ownSeat === seat ? null : ownSeat,
    };
  }

  /**
   * Every move is made here. One that leaves the line of a game under review begins a retry, so that game is kept.
   * @type {(start: number, sides: string, author: string) => void}
   */
  #play(start, sides, author) {
    const { game, retry } = this;
    const next = afterMoves(game, start, sides, author);
    const leavesLine = !next.played.startsWith(game.played);
    if (leavesLine && game.review && !retry) this.#beginRetry(start, game.you);
    this.#dropPlans();
    this.#isPlaying = true;
    // The browser's Back takes back a move with its answer, or a whole retry.
    this.#amend(next, { newEntry: !retry && (leavesLine || !isComputer(author)) });
  }

  /** @param {Partial<Game>} change */
  #amend(change, { newEntry = false } = {}) {
    this.game = { ...this.game, ...change };
    // An address that did not open stays in the history, where it can still be mended.
    record({ game: this.game, retry: this.retry, newEntry: newEntry || Boolean(this.#badAddress) });
    this.#badAddress = null;
    this.#update();
  }

  /** After an action. Whoever goes on with this game no longer wants the puzzle that failed to come. */
  #update() {
    if (!this.isDealing) this.wantedPuzzle = null;
    this.#refresh();
  }

  #refresh() {
    this.analysis.follow(this.game);
    if (this.analysis.moveTo(this.explained)) this.stage = null;
    this.jobs.update();
    this.#render();
  }
}
