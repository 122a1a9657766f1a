/** A small vocabulary for checking the shape of a spec, with errors that name the key and the remedy. */
import { inspect } from "node:util";
import { UsageError } from "../types/errors";
import { suggest } from "./suggest";

/** `key` lets the runner point at the very line. */
export class SpecError extends UsageError {
  constructor(
    problem: string,
    remedy: string,
    readonly key?: string,
  ) {
    super(problem, remedy);
  }
}

const MAX_NAME_CHARACTERS = 200;
/** Ten years. Time is kept in whole microseconds, which stay exact far beyond a run of such steps. */
const MAX_DURATION_MS = 10 * 365 * 24 * 60 * 60 * 1000;

export type Rule = (value: unknown, path: string) => void;

const preview = (value: unknown): string => inspect(value, { depth: 0, maxStringLength: 40, breakLength: Infinity });
const lastKey = (path: string): string | undefined => /\w+$/.exec(path)?.[0];

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const must =
  (holds: (value: unknown) => boolean, wanted: string): Rule =>
  (value, path) => {
    if (holds(value)) return;
    const found = value === undefined ? "is missing" : `is ${preview(value)}`;
    throw new SpecError(`${path} ${found}`, `Make it ${wanted}.`, lastKey(path));
  };

export const optional =
  (rule: Rule): Rule =>
  (value, path) => {
    if (value !== undefined) rule(value, path);
  };

export const fn = (example: string): Rule => must((value) => typeof value === "function", `a function: ${example}`);

export const whole = (least: number, most: number): Rule =>
  must(
    (value) => Number.isInteger(value) && (value as number) >= least && (value as number) <= most,
    `a whole number from ${least} to ${most}`,
  );

export const oneOf =
  (words: readonly string[]): Rule =>
  (value, path) => {
    if (words.includes(value as string)) return;
    throw new SpecError(
      `${path} is ${preview(value)}`,
      suggest(typeof value === "string" ? value : "", words),
      lastKey(path),
    );
  };

export const listOf =
  (rule: Rule, example: string): Rule =>
  (value, path) => {
    must(Array.isArray, `an array, such as ${example}`)(value, path);
    (value as unknown[]).forEach((item, index) => rule(item, `${path}[${index}]`));
  };

/** `name` stands for the object where its path is empty. */
export const shape =
  (fields: Readonly<Record<string, Rule>>, name = ""): Rule =>
  (value, path) => {
    const known = Object.keys(fields);
    must(isRecord, `an object with the keys ${known.join(", ")}`)(value, path || name);
    const record = value as Record<string, unknown>;
    const stranger = Object.keys(record).find((key) => !Object.hasOwn(fields, key));
    if (stranger !== undefined) {
      throw new SpecError(`${path || name} has an unknown key "${stranger}"`, suggest(stranger, known), stranger);
    }
    for (const [key, rule] of Object.entries(fields)) rule(record[key], path ? `${path}.${key}` : key);
  };

export const nameLike = (example: string): Rule =>
  must(
    (value) => typeof value === "string" && value.trim() !== "" && value.length <= MAX_NAME_CHARACTERS,
    `a string of 1 to ${MAX_NAME_CHARACTERS} characters, such as "${example}"`,
  );

export const milliseconds = (least: number): Rule =>
  must(
    (value) => typeof value === "number" && value >= least && value <= MAX_DURATION_MS,
    `a number of milliseconds from ${least} up to ten years`,
  );

export const errorCodes = optional(listOf(nameLike("ELOCKED"), '["ELOCKED"]'));
