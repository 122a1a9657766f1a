import { Server } from "./server";

const MAX_LINE_BYTES = 4000;

const request = (command: string, params: unknown) => JSON.stringify({ command, params });
const creating = (params: object) => request("create_engine", params);
const padded = (bytes: number) => request("launch", {}).padEnd(bytes);

test.each<[name: string, line: string | Buffer, code: string, mentions: string, kind?: string]>([
  ["cut-off JSON", '{"command":"get_st', "PARSE_ERROR", "JSON"],
  ["bytes that are not UTF-8", Buffer.of(0x22, 0xff, 0x22), "PARSE_ERROR", "UTF-8"],
  ["one byte too many", padded(MAX_LINE_BYTES + 1), "PARSE_ERROR", `${MAX_LINE_BYTES} bytes`],
  ["the longest line", padded(MAX_LINE_BYTES), "UNKNOWN_COMMAND", "create_engine, run_mission"],
  ["a command of the prototype", request("toString", {}), "UNKNOWN_COMMAND", "toString"],
  ["null", "null", "MISSING_COMMAND", '"command"'],
  ["a list", '["get_state"]', "MISSING_COMMAND", '"command"'],
  ["a command that is a number", '{"command":1}', "MISSING_COMMAND", '"command"'],
  ["no params", '{"command":"destroy_engine"}', "MISSING_PARAMETER", "engine_id"],
  ["params that are a list", request("create_engine", []), "INVALID_PARAMETER", "params"],
  ["params that are a number", request("create_engine", 1), "INVALID_PARAMETER", "params"],
  ["an id that is a number", request("get_state", { engine_id: 1 }), "INVALID_PARAMETER", "engine_id"],
  ["an id of the prototype", request("get_state", { engine_id: "__proto__" }), "ENGINE_NOT_FOUND", "__proto__"],
  ["a misspelt name", request("run_mission", { step: 1 }), "INVALID_PARAMETER", "'step'"],
  ["a program that is no list", creating({ program: {} }), "INVALID_PARAMETER", "bundles", "bad_program"],
  ["memory that is no list", creating({ mem: "1" }), "INVALID_PARAMETER", "mem ", "bad_memory"],
  ["a word of 33 bits", creating({ mem: [0, 2 ** 32] }), "INVALID_PARAMETER", "mem[1]", "bad_memory"],
  ["a word that is text", creating({ scratch: ["1"] }), "INVALID_PARAMETER", "scratch[0]", "bad_memory"],
  ["a pause that is text", creating({ pause: "no" }), "INVALID_PARAMETER", "pause", "bad_option"],
  ["a table that is a list", creating({ debug: [] }), "INVALID_PARAMETER", "debug", "bad_option"],
  ["a table of fractions", creating({ debug: { a: 0, b: 0.5 } }), "INVALID_PARAMETER", "debug", "bad_option"],
  ["half a trace", creating({ max_trace_words: 0.5 }), "INVALID_PARAMETER", "0.5", "bad_option"],
])("%s is refused, and uses up no id", (...[, line, error_code, mentions, kind]) => {
  const server = new Server({ maxLineBytes: MAX_LINE_BYTES, maxSteps: 30 });
  const replies = server.receive(Buffer.concat([Buffer.from(line), Buffer.from(`\n${creating({})}\n`)]));
  expect([...replies].map((reply) => JSON.parse(reply))).toEqual([
    { status: "error", error_code, kind, error: expect.stringContaining(mentions) },
    { status: "success", command: "create_engine", result: { engine_id: "engine_001" } },
  ]);
});
