// Moving through the game, the switches, and the bars of a replay and a retry.

import { button, find, findAs, setEnabled, setText } from "./dom.js";
import { PANELS } from "./game.js";
import { grouped } from "./words.js";

/** @import { Board } from "./board.js" */

/** @param {Board} board */
export function controlsView(board) {
  const back = [button("#first", () => board.jump(board.firstPly)), button("#undo", () => board.step(-1))];
  const forth = [button("#redo", () => board.step(1)), button("#last", () => board.jump(board.shown.played.length))];
  const switches = PANELS.map((panel) => ({ panel, control: button(`#${panel}-switch`, () => board.toggle(panel)) }));
  const play = button("#play", () => board.playOrPause());
  const step = button("#replay-step", () => board.step(1));
  button("#play-on", () => board.playOn());
  button("#leave-replay", () => board.leaveReplay());
  button("#leave-retry", () => board.leaveRetry());

  const slider = findAs(HTMLInputElement, "#ply");
  slider.addEventListener("input", () => board.jump(slider.valueAsNumber));
  const speed = findAs(HTMLSelectElement, "#speed");
  speed.addEventListener("change", () => board.setSpeed(Number(speed.value)));

  return () => {
    const { shown, replay, retry, firstPly } = board;
    const { ply, played } = shown;
    for (const control of back) setEnabled(control, ply > firstPly);
    for (const control of [...forth, step]) setEnabled(control, ply < played.length);
    Object.assign(slider, { min: firstPly, max: played.length, value: ply });
    setText(find("#ply-count"), `${grouped(ply)} / ${grouped(played.length)}`);
    for (const { panel, control } of switches) control.setAttribute("aria-pressed", String(shown[panel]));

    setText(find("span", play), !replay ? "Watch best play" : replay.playing ? "Pause" : "Play");
    play.classList.toggle("playing", Boolean(replay?.playing));
    find("#replay").hidden = !replay;
    setText(find("#replay-title"), `Best play ${firstPly ? `after move ${grouped(firstPly)}` : "from the start"}`);

    find("#retrying").hidden = !retry;
    const why = retry?.wasComputers ? "It was the computer’s, so you" : "You";
    const seat = retry?.ownSeat ? ` ${why} now play player ${shown.you}.` : "";
    setText(find("#retry-text"), retry ? `You are retrying move ${grouped(retry.ply)}.${seat}` : "");
  };
}
