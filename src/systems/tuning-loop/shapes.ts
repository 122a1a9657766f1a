// Checks of JSON that comes from the planner, or from a file that someone may have edited.
export type Test = (value: unknown) => boolean;
export type Shape = Readonly<Record<string, Test>>;

export const isText = (value: unknown): value is string => typeof value === "string";
export const isFlag: Test = (value) => typeof value === "boolean";
export const isCount: Test = (value) => Number.isSafeInteger(value) && (value as number) >= 0;

export function oneOf(options: readonly unknown[]): Test {
  return (value) => options.includes(value);
}

export function matching(pattern: RegExp): Test {
  return (value) => isText(value) && pattern.test(value);
}

export function listOf(test: Test): Test {
  return (value) => Array.isArray(value) && value.every(test);
}

export function nullOr(test: Test): Test {
  return (value) => value === null || test(value);
}

export function shaped(shape: Shape): Test {
  return (value) => faultIn(value, shape) === undefined;
}

/** Undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    // `trim` takes a byte order mark too.
    return JSON.parse(text.trim());
  } catch {
    return undefined;
  }
}

/** What keeps a parsed value from having the shape, if anything does. */
export function faultIn(value: unknown, shape: Shape): string | undefined {
  if (typeof value !== "object" || value === null) return "it is not a JSON object";
  const bad = Object.entries(shape).find(([field, test]) => !test(Reflect.get(value, field)));
  return bad && `"${bad[0]}" is missing or wrong`;
}
