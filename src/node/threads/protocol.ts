/** What a worker thread and the thread that started it say to each other on their control channel. */
import { inspect, types } from "node:util";
import { shareProblem } from "../../loader";
import type { Letter } from "../../types/syscall";
import type { Members } from "../scope";
import type { MessagePort } from "./ports";

/** A path, a `data:` URL, or source text. */
export type Entry = { file: string } | { url: string } | { source: string };

/** The first message to the worker. Each later one is a chunk of its standard input, or null at the end of that. */
export interface Briefing {
  entry: Entry;
  workerData: unknown;
  parentPort: MessagePort;
  environmentData: Map<unknown, unknown>;
  name: string;
  resourceLimits: object;
  sharesEnv: boolean;
  /** Which of its standard streams the parent has asked for. */
  streams: { stdin: boolean; stdout: boolean; stderr: boolean };
}

export type Report = "online" | { stream: "stdout" | "stderr"; chunk: Uint8Array } | { thrown: Thrown };

/** For values that nobody else holds, and so need no copy. */
export const letterOf = (value: Report | Uint8Array | null): Letter => ({ body: { value }, ports: [] });

/** `original` is only for telling a failure to load from an error of the program's. */
type Thrown = { kind: string; members: Members; enumerable: string[]; original: object } | { value: unknown };

const ERROR_KINDS = ["TypeError", "RangeError", "ReferenceError", "SyntaxError", "EvalError", "URIError"] as const;
const MAX_CAUSES = 8;

function copied(value: unknown): { value: unknown } | undefined {
  try {
    return { value: structuredClone(value) };
  } catch {
    return undefined;
  }
}

/** Unlike a message, an error that ends a thread keeps its name and its own members, such as `code`. */
export function packThrown(thrown: unknown, causes = MAX_CAUSES): Thrown {
  if (!types.isNativeError(thrown)) return copied(thrown) ?? { value: inspect(thrown) };
  const members: Members = {};
  for (const key of new Set(["name", "message", ...Object.getOwnPropertyNames(thrown)])) {
    const value: unknown = Reflect.get(thrown, key);
    const packed = key === "cause" && causes > 0 ? packThrown(value, causes - 1) : copied(value);
    if (packed) members[key] = packed;
  }
  const kind = ERROR_KINDS.find((name) => thrown instanceof globalThis[name]) ?? "Error";
  return { kind, members, enumerable: Object.keys(thrown), original: thrown };
}

export function unpackThrown(thrown: Thrown): unknown {
  if ("value" in thrown) return structuredClone(thrown.value);
  const error = new globalThis[thrown.kind as "Error"]();
  for (const [key, member] of Object.entries(thrown.members)) {
    const [value, enumerable] = [unpackThrown(member as Thrown), thrown.enumerable.includes(key)];
    Object.defineProperty(error, key, { value, enumerable, writable: true, configurable: true });
  }
  shareProblem(thrown.original, error);
  return error;
}
