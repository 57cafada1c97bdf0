export { Code } from "@connectrpc/connect";

export type { Decimals, Game, Integer, Integers } from "./arguments.js";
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
export { toJson } from "./json.js";
export type { Export, ExportPart } from "./many-games.js";
export type { DecimalTrace, Review, Trace, VariantTrace } from "./replay.js";
export type { CallOptions, Retry } from "./retry.js";
export type { Numbers } from "./solve.js";
export type { Solved, SolvedMove } from "./solved.js";
