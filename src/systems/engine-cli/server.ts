// Turns each line of input into a reply. No request, however bad, ends the process.
import { KernelError, show } from "../kernel/errors";
import { LineSplitter, TOO_LONG, parseLine, type Line } from "../message-log/lines";
import { Engines, type Params } from "./engines";
import { RequestError, isObject, type EngineReply } from "./protocol";

export interface Limits {
  maxLineBytes: number;
  /** Bundles in one mission. */
  maxSteps: number;
}

type Route = [method: keyof Engines, ...parameters: (keyof Params)[]];

const ROUTES = new Map<string, Route>([
  ["create_engine", ["create", "program", "mem", "scratch", "pause", "debug", "max_trace_words"]],
  ["run_mission", ["runMission", "engine_id", "steps"]],
  ["get_state", ["state", "engine_id"]],
  ["get_metrics", ["metrics", "engine_id"]],
  ["destroy_engine", ["destroy", "engine_id"]],
]);

export class Server {
  private readonly engines: Engines;
  private readonly lines: LineSplitter;

  constructor(private readonly limits: Limits) {
    this.engines = new Engines(limits.maxSteps);
    this.lines = new LineSplitter(limits.maxLineBytes);
  }

  /** The replies to the lines that `chunk` completes. Each request is carried out only when its reply is asked for. */
  *receive(chunk: Buffer): Generator<string> {
    for (const line of this.lines.push(chunk)) {
      const reply = this.answer(line);
      if (reply !== undefined) yield `${JSON.stringify(reply)}\n`;
    }
  }

  private answer(line: Line): EngineReply<object> | undefined {
    try {
      const request = this.parse(line);
      return request === undefined ? undefined : this.route(request);
    } catch (error) {
      if (error instanceof RequestError) return { status: "error", error: error.message, error_code: error.code };
      if (!(error instanceof KernelError)) throw error;
      return { status: "error", error: error.message, error_code: "INVALID_PARAMETER", kind: error.code };
    }
  }

  /** Undefined for a blank line. */
  private parse(line: Line): unknown {
    if (line === TOO_LONG) {
      throw new RequestError("PARSE_ERROR", `the line is over ${this.limits.maxLineBytes} bytes: see --max-line-bytes`);
    }
    try {
      return parseLine(line);
    } catch (error) {
      throw new RequestError("PARSE_ERROR", `a request must be one line of JSON: ${(error as Error).message}`);
    }
  }

  private route(request: unknown): EngineReply<object> {
    if (!isObject(request) || typeof request.command !== "string") {
      throw new RequestError("MISSING_COMMAND", 'a request must be an object whose "command" is text');
    }
    const { command } = request;
    const route = ROUTES.get(command);
    if (route === undefined) {
      throw new RequestError("UNKNOWN_COMMAND", `${show(command)} is no command: use ${[...ROUTES.keys()].join(", ")}`);
    }
    const [method, ...parameters] = route;
    const params = request.params ?? {};
    if (!isObject(params)) throw new RequestError("INVALID_PARAMETER", `params must be an object, not ${show(params)}`);
    const stranger = Object.keys(params).find((name) => !parameters.includes(name as keyof Params));
    if (stranger !== undefined) {
      throw new RequestError("INVALID_PARAMETER", `${command} takes ${parameters.join(", ")}, not ${show(stranger)}`);
    }
    return { status: "success", command, result: this.engines[method](params) };
  }
}
