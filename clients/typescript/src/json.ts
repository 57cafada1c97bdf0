import { type JsonValue, type Message, toJson as encode } from "@bufbuild/protobuf";

import { file_gameanalyzer_v1_game_analyzer as file } from "./generated/gameanalyzer/v1/game_analyzer_pb.js";

/** A move, a prediction or any other message, as the HTTP API gives it. `JSON.stringify` takes the result. */
export function toJson(message: Message): JsonValue {
  const schema = file.messages.find((it) => it.typeName === message?.$typeName);
  if (!schema) throw new TypeError("toJson takes one of the API's messages, such as a move or a prediction");
  return encode(schema, message, { alwaysEmitImplicit: true });
}
