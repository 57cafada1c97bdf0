import { Player, Side, type Solution } from "./generated/gameanalyzer/v1/game_analyzer_pb.js";

/** A move of a solved game. `ply` counts from 1, and its number is `nums[index]`. */
export interface SolvedMove {
  ply: number;
  player: Player;
  side: Side;
  index: number;
}

/** How a game ends, and its optimal line as runs of moves from one side. */
export class Solved {
  solution: Solution;
  /** The side of the first run, and unspecified if there is none. The sides then alternate. */
  firstSide: Side;
  /** Each is at least 1. */
  runLengths: bigint[];

  /** @internal */
  constructor(solution: Solution, firstSide: Side, runLengths: bigint[]) {
    this.solution = solution;
    this.firstSide = firstSide;
    this.runLengths = runLengths;
  }

  /** The optimal line, made as it is asked for. */
  *moves(): Generator<SolvedMove, void> {
    let [ply, left, right, side] = [0, 0, Number(this.solution.numberCount) - 1, this.firstSide];
    for (const length of this.runLengths) {
      for (const end = ply + Number(length); ply < end; ) {
        yield { ply: ++ply, player: ply % 2 ? Player.ONE : Player.TWO, side, index: side === Side.LEFT ? left++ : right-- };
      }
      side = side === Side.LEFT ? Side.RIGHT : Side.LEFT;
    }
  }
}
