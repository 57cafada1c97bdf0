export { Code } from "@connectrpc/connect";

export type { Game, Integer, Integers } from "./arguments.js";
export { Client, type ClientOptions } from "./client.js";
export { GameAnalyzerError } from "./error.js";
export {
  Algorithm,
  Content,
  Difficulty,
  Grade,
  Level,
  Player,
  Shape,
  Side,
  Stakes,
  Strategy,
} from "./generated/gameanalyzer/v1/game_analyzer_pb.js";
export type { Export, ExportPart } from "./many-games.js";
export type { Review, Trace, VariantTrace } from "./replay.js";
export type { CallOptions, Retry } from "./retry.js";
export type { Numbers, Solved } from "./solve.js";
