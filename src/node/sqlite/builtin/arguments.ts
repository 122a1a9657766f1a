/** Checks the arguments and options of `node:sqlite`. */
import { types } from "node:util";
import { isInt32 } from "../values";
import { invalidType, isObject } from "./context";

interface Kinds {
  "a boolean": boolean;
  "a string": string;
  "an integer": number;
  "a function": (...args: unknown[]) => unknown;
  "an object": Record<string, unknown>;
  "a Uint8Array": Uint8Array;
}

const TESTS: Record<keyof Kinds, (value: unknown) => boolean> = {
  "a boolean": (value) => typeof value === "boolean",
  "a string": (value) => typeof value === "string",
  "an integer": isInt32,
  "a function": (value) => typeof value === "function",
  "an object": isObject,
  "a Uint8Array": types.isUint8Array,
};

export function required<Kind extends keyof Kinds>(value: unknown, name: string, kind: Kind): Kinds[Kind] {
  if (TESTS[kind](value)) return value as Kinds[Kind];
  throw invalidType(`The "${name}" argument must be ${kind}.`);
}

export function optional<Kind extends keyof Kinds>(value: unknown, name: string, kind: Kind): Kinds[Kind] | undefined {
  return value === undefined ? undefined : required(value, name, kind);
}

export class Options {
  constructor(readonly given: Record<string, unknown> = {}) {}

  /** Most methods take no `undefined` for their options. */
  static at(args: readonly unknown[], index: number): Options {
    return new Options(args.length > index ? required(args[index], "options", "an object") : {});
  }

  static orNone(value: unknown): Options {
    return new Options(optional(value, "options", "an object"));
  }

  get<Kind extends keyof Kinds>(key: string, kind: Kind): Kinds[Kind] | undefined {
    return optional(this.given[key], `options.${key}`, kind);
  }

  /** For one that may be absent, but not undefined. */
  own<Kind extends keyof Kinds>(key: string, kind: Kind): Kinds[Kind] | undefined {
    return Object.hasOwn(this.given, key) ? required(this.given[key], `options.${key}`, kind) : undefined;
  }

  flag(key: string, otherwise = false): boolean {
    return this.get(key, "a boolean") ?? otherwise;
  }
}
