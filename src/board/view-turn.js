// The scores, whose turn it is, and the two ends with their hints.

import { YOU, authorName, authorsOf, computerAt, seatPlayed } from "./authors.js";
import { button, find, setEnabled, setText } from "./dom.js";
import { PLAYERS, SIDES, abs, isComputersTurn, isOver, playerAfter, winner } from "./game.js";
import { bestMargin } from "./grades.js";
import { position } from "./position.js";
import { figure, grouped, outcome, sideName, signed } from "./words.js";

/** @import { Board } from "./board.js" */
/** @import { Player } from "./game.js" */
/** @import { Position } from "./position.js" */
/** @import { ReviewedMove } from "./server.js" */

/** @param {Board} board */
export function turnView(board) {
  const ends = SIDES.map((side) => ({ side, end: button(`#take-${sideName(side)}`, () => board.take(side)) }));
  const letMove = button("#let-move", () => board.letComputerMove());

  return () => {
    const game = board.shown;
    const [at, turn, over] = [position(game), playerAfter(game.ply), isOver(game)];
    const digits = Math.max(...PLAYERS.map((player) => figure(at.scores[player]).length));
    find("#scores").style.setProperty("--digits", String(digits));
    for (const player of PLAYERS) {
      const card = find(`#player-${player}`);
      card.classList.toggle("to-move", !over && player === turn);
      setText(find(".who", card), who(board, player));
      setText(find(".score", card), figure(at.scores[player]));
    }

    find("#status").setAttribute("aria-live", board.replay?.playing ? "off" : "polite");
    setText(find("#headline"), headline(board, at));
    setText(find("#last-move"), lastMove(board, at));
    letMove.hidden = !board.computerWaits;
    find("#offers").hidden = !over || Boolean(board.replay);
    find("#ends").classList.toggle("finished", over && !board.replay);

    const mistake = game.hints ? board.mistake : null;
    const hasHints = game.hints && !mistake;
    find("#ends").classList.toggle("reviewing", mistake !== null);
    setText(find("#mistake-hint"), mistake ? mistakeHint(mistake) : "");
    const evaluation = hasHints && !over ? (board.replay ?? board.analysis).evaluations[game.ply] : undefined;
    for (const { side, end } of ends) {
      const best = evaluation !== undefined && evaluation[side] === bestMargin(evaluation, turn);
      setEnabled(end, board.canTake);
      end.classList.toggle("best", best);
      find(".hint", end).hidden = !hasHints;
      setText(find(".number", end), over ? "" : figure(game.nums[side === "L" ? at.left : at.right]));
      setText(find(".margin", end), evaluation ? signed(evaluation[side]) : "");
      setText(find(".outcome", end), evaluation ? outcome(evaluation[side]) : "");
      setText(find(".verdict", end), !best ? "" : evaluation.L === evaluation.R ? "Equal" : "★ Best");
    }
  };
}

/** @type {(board: Board, player: Player) => string} Who plays that side, or who did once the game is over. */
function who({ game, replay }, player) {
  if (replay) return "Best play";
  const authors = isOver(game) ? authorsOf(game, player) : [];
  if (authors.length === 0) authors.push([player, "both"].includes(game.you) ? YOU : computerAt(game.level));
  return authors.map(authorName).join(" + ");
}

/** @type {(mistake: ReviewedMove) => string} */
function mistakeHint({ ply, side, evaluation }) {
  const better = side === "L" ? "R" : "L";
  const took = `Move ${grouped(ply)}: player ${playerAfter(ply - 1)} took the ${sideName(side)} end`;
  return `${took}, for a final ${signed(evaluation[side])}. ★ The ${sideName(better)} gave ${signed(evaluation[better])}.`;
}

/** @type {(board: Board, at: Position) => string} */
function headline({ shown, replay, isDealing, computerWaits }, { scores }) {
  if (isDealing) return "Dealing a puzzle…";
  if (isOver(shown)) {
    const [margin, seat] = [scores.one - scores.two, replay ? undefined : seatPlayed(shown)];
    if (!seat || seat === "both") return outcome(margin);
    return `You ${winner(margin) === seat ? "win" : "lose"} ${margin ? `by ${abs(margin)}` : "on a tie"}`;
  }
  if (computerWaits) return "The computer waits";
  if (replay || shown.you === "both") return `Player ${playerAfter(shown.ply)} to move`;
  return isComputersTurn(shown) ? "The computer’s move" : "Your move";
}

/** @type {(board: Board, at: Position) => string} */
function lastMove({ shown: { nums, played, ply }, computerWaits, isChoosing }, { taken }) {
  if (computerWaits && ply < played.length) return "Redo its move, or let it move anew";
  if (computerWaits && isChoosing) return "Finish your choice, or let it move";
  if (ply === 0) return `${grouped(nums.length)} to take, from either end`;
  return `Player ${playerAfter(ply - 1)} took ${figure(nums[taken[ply - 1]])} from the ${sideName(played[ply - 1])}`;
}
