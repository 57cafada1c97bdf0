// The scores, whose turn it is, and the two ends with their hints.

import { button, find, setEnabled, setText } from "./dom.js";
import { PLAYERS, SIDES, abs, isComputersTurn, isOver, playerAfter, winner } from "./game.js";
import { bestMargin } from "./grades.js";
import { position } from "./position.js";
import { figure, grouped, outcome, sideName, signed } from "./words.js";

/** @import { Board } from "./board.js" */
/** @import { Position } from "./position.js" */

/** @param {Board} board */
export function turnView(board) {
  const ends = SIDES.map((side) => ({ side, end: button(`#take-${sideName(side)}`, () => board.take(side)) }));
  const letMove = button("#let-move", () => board.playOn());

  return () => {
    const game = board.shown;
    const [at, turn, over] = [position(game), playerAfter(game.ply), isOver(game)];
    const digits = Math.max(...PLAYERS.map((player) => figure(at.scores[player]).length));
    find("#scores").style.setProperty("--digits", String(digits));
    for (const player of PLAYERS) {
      const card = find(`#player-${player}`);
      const yours = game.you === "both" || game.you === player;
      card.classList.toggle("to-move", !over && player === turn);
      setText(find(".who", card), board.replay ? "Best play" : yours ? "You" : `Computer, ${game.level}`);
      setText(find(".score", card), figure(at.scores[player]));
    }

    find("#status").setAttribute("aria-live", board.replay?.playing ? "off" : "polite");
    setText(find("#headline"), headline(board, at));
    setText(find("#last-move"), lastMove(board, at));
    letMove.hidden = !board.computerWaits;
    find("#offers").hidden = !over || Boolean(board.replay);
    find("#ends").classList.toggle("finished", over && !board.replay);

    const evaluation = game.hints && !over ? (board.replay ?? board.analysis).evaluations[game.ply] : undefined;
    for (const { side, end } of ends) {
      const best = evaluation !== undefined && evaluation[side] === bestMargin(evaluation, turn);
      setEnabled(end, board.canTake);
      end.classList.toggle("best", best);
      find(".hint", end).hidden = !game.hints;
      setText(find(".number", end), over ? "" : figure(game.nums[side === "L" ? at.left : at.right]));
      setText(find(".margin", end), evaluation ? signed(evaluation[side]) : "");
      setText(find(".outcome", end), evaluation ? outcome(evaluation[side]) : "");
      setText(find(".verdict", end), !best ? "" : evaluation.L === evaluation.R ? "Equal" : "★ Best");
    }
  };
}

/** @type {(board: Board, at: Position) => string} */
function headline({ shown, replay, computerWaits }, { scores }) {
  const margin = scores.one - scores.two;
  if (isOver(shown) && (replay || shown.you === "both")) return outcome(margin);
  if (isOver(shown))
    return `You ${winner(margin) === shown.you ? "win" : "lose"} ${margin ? `by ${abs(margin)}` : "on a tie"}`;
  if (computerWaits) return "The computer waits";
  if (replay || shown.you === "both") return `Player ${playerAfter(shown.ply)} to move`;
  return isComputersTurn(shown) ? "The computer’s move" : "Your move";
}

/** @type {(board: Board, at: Position) => string} */
function lastMove({ shown: { nums, played, ply }, computerWaits }, { taken }) {
  if (computerWaits)
    return ply < played.length ? "Redo its move, or let it move anew" : "Finish your choice, or let it move";
  if (ply === 0) return `${grouped(nums.length)} to take, from either end`;
  return `Player ${playerAfter(ply - 1)} took ${figure(nums[taken[ply - 1]])} from the ${sideName(played[ply - 1])}`;
}
