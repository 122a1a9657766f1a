/**
 * Builtins whose cost grows with their data. No guard runs inside them, so each call is counted by its size: a unit stands
 * for a few nanoseconds, as in the guards. Without that, a loop around one would take hours to reach `limits.work`.
 */
import { types } from "node:util";
import { statelessProxy } from "../heap/recording";
import type { Kernel } from "../sim/kernel";
import { setMember } from "../types/members";
import type { Scope } from "./scope";

/** In units of work. */
export type Cost = (args: readonly unknown[], result: unknown) => number;

const JSON_CALL_UNITS = 30;
const INSPECT_CALL_UNITS = 200;
const INSPECTED_CHARACTER_UNITS = 12;
const CLONE_CALL_UNITS = 400;
const CLONED_VALUE_UNITS = 40;
const CODEC_CALL_UNITS = 2000;
const HASHED_BYTES_PER_UNIT = 4;
/** Plain strings and bytes are only copied. */
const COPIED_BYTES_PER_UNIT = 16;

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

function lengthOf(data: unknown): number {
  if (typeof data === "string") return data.length;
  return ArrayBuffer.isView(data) || types.isAnyArrayBuffer(data) ? data.byteLength : 0;
}

/** For a function from text or bytes, or to them. */
const byLength =
  (callUnits: number): Cost =>
  (args, result) =>
    callUnits + Math.max(lengthOf(args[0]), lengthOf(result));

export const SERIALIZER_COST = byLength(CLONE_CALL_UNITS);
export const CODEC_COST = byLength(CODEC_CALL_UNITS);

export const HASH_COST: Cost = (args) => Math.max(0, ...args.map(lengthOf)) / HASHED_BYTES_PER_UNIT;

export const FORMAT_COST: Cost = (args, text) =>
  args.some(isObject)
    ? INSPECT_CALL_UNITS + lengthOf(text) * INSPECTED_CHARACTER_UNITS
    : lengthOf(text) / COPIED_BYTES_PER_UNIT;

/** It walks the copy, which has no getters. */
export const CLONE_COST: Cost = (_, copy) => {
  let units = CLONE_CALL_UNITS;
  const objects = new Set<object>();
  const count = (value: unknown): void => {
    const bytes = lengthOf(value);
    units += CLONED_VALUE_UNITS + bytes / COPIED_BYTES_PER_UNIT;
    if (bytes === 0 && isObject(value)) objects.add(value);
  };
  count(copy);
  for (const object of objects) {
    if (types.isMap(object)) for (const entry of object) entry.forEach(count);
    else if (types.isSet(object)) object.forEach(count);
    else Object.values(object).forEach(count);
  }
  return units;
};

/** A proxy, so that the function keeps its name and its members, such as `inspect.custom`. */
export function metered<F extends (...args: never[]) => unknown>(kernel: Kernel, builtin: F, cost: Cost): F {
  return statelessProxy(builtin, {
    apply(target, self, args: unknown[]): unknown {
      let result: unknown;
      try {
        return (result = Reflect.apply(target, self, args));
      } finally {
        kernel.spendWork(cost(args, result));
      }
    },
  });
}

/** These two are called too often to go through a proxy. */
export function createJson({ kernel }: Scope): JSON {
  const methods = {
    parse(text: string, reviver: undefined): unknown {
      kernel.spendWork(JSON_CALL_UNITS + lengthOf(text));
      return JSON.parse(text, reviver);
    },
    stringify(value: unknown, replacer: undefined, space: undefined): string {
      kernel.spendWork(JSON_CALL_UNITS);
      const text = JSON.stringify(value, replacer, space);
      kernel.spendWork(lengthOf(text));
      return text;
    },
  };
  return setMember(setMember(Object.create(JSON) as JSON, "parse", methods.parse), "stringify", methods.stringify);
}
