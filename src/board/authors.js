// Who made each move. An author is one letter: Y for you, W for watched best play, or the initial of the computer's level.

import { LEVELS, SEATS, isYours, playerAfter } from "./game.js";

/** @import { Game, Player } from "./game.js" */

export const YOU = "Y";
export const WATCHED = "W";

/** @type {(level: Game["level"]) => string} */
export const computerAt = (level) => level[0].toUpperCase();

export const AUTHORS = [YOU, WATCHED, ...LEVELS.map(computerAt)];

/** @type {(author: string) => boolean} */
export const isComputer = (author) => author !== YOU && author !== WATCHED;

/** @type {(game: Pick<Game, "played" | "you" | "level">) => string} Had the side and the level never changed. */
export const usualAuthors = ({ played, you, level }) =>
  Array.from(played, (_, ply) => (isYours(you, ply) ? YOU : computerAt(level))).join("");

/** @type {(game: Game) => Game["you"] | undefined} The seat whose moves you made, all of them and no others. */
export const seatPlayed = ({ by, you }) =>
  [you, ...SEATS].find((seat) =>
    [...by].every((author, ply) => (isYours(seat, ply) ? author === YOU : isComputer(author))),
  );

/** @type {(game: Game, player: Player) => string[]} */
export const authorsOf = ({ by }, player) => [...new Set([...by].filter((_, ply) => playerAfter(ply) === player))];

/** @param {string} author */
export function authorName(author) {
  const level = LEVELS.find((level) => computerAt(level) === author);
  return level ? `Computer, ${level}` : author === YOU ? "You" : "Best play";
}
