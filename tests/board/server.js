// The binary under test.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const BINARY = process.env.GAME_ANALYZER_BIN;
if (!BINARY) throw new Error("Set GAME_ANALYZER_BIN to the absolute path of game-analyzer.");

export const commandLine = (...args) => piped("", ...args);

export const piped = (input, ...args) =>
  execFileSync(BINARY, args.map(String), { input, encoding: "utf8", stdio: "pipe" });

export class Server {
  #address = "127.0.0.1:0";
  #options;
  #process;

  constructor(...options) {
    this.#options = options;
  }

  get url() {
    return `http://${this.#address}/`;
  }

  /** After a stop, it comes back on the same port. */
  async start() {
    this.#process = spawn(BINARY, ["serve", "--listen", this.#address, ...this.#options]);
    const line = await new Promise((resolve, reject) => {
      for (const input of [this.#process.stdout, this.#process.stderr]) createInterface({ input }).on("line", resolve);
      this.#process.on("error", reject).on("close", () => reject(new Error("the server ended in silence")));
    });
    this.#address = line.match(/127\.0\.0\.1:\d+$/)?.[0];
    if (!this.#address) throw new Error(`the server did not start: ${line}`);
    return this;
  }

  async stop() {
    if (this.#process.kill()) await once(this.#process, "exit");
  }
}
