/** The "exports" and "imports" maps of a package.json. */

/** The target for `subpath` ("." or "./x"), or undefined if the package does not export it. */
export function exportTarget(exports: unknown, subpath: string, conditions: readonly string[]): string | undefined {
  const isMap = typeof exports === "object" && exports !== null && Object.keys(exports)[0]?.startsWith(".");
  return mapTarget(isMap ? exports : { ".": exports }, subpath, conditions, false);
}

/** The target for "#name": a relative path, or a bare specifier. */
export function importTarget(imports: unknown, name: string, conditions: readonly string[]): string | undefined {
  return typeof imports === "object" && imports !== null ? mapTarget(imports, name, conditions, true) : undefined;
}

function mapTarget(map: object, key: string, conditions: readonly string[], allowBare: boolean): string | undefined {
  const entries = map as Record<string, unknown>;
  if (Object.hasOwn(map, key)) return choose(entries[key], conditions, allowBare) ?? undefined;
  const [best] = Object.keys(map)
    .filter((pattern) => matches(pattern, key))
    .sort((a, b) => b.indexOf("*") - a.indexOf("*") || b.length - a.length);
  if (best === undefined) return undefined;
  const star = best.indexOf("*");
  const filling = key.slice(star, key.length - (best.length - star - 1));
  if (leavesPackage(filling)) return undefined;
  return choose(entries[best], conditions, allowBare)?.replaceAll("*", () => filling);
}

function matches(pattern: string, key: string): boolean {
  const [before, after, ...more] = pattern.split("*");
  if (after === undefined || more.length > 0) return false;
  return key.length >= pattern.length && key.startsWith(before!) && key.endsWith(after);
}

function leavesPackage(path: string): boolean {
  return path.split("/").some((part) => part === ".." || part === "node_modules");
}

/** Null is a target that is shut on purpose; undefined lets the next condition try. */
function choose(target: unknown, conditions: readonly string[], allowBare: boolean): string | null | undefined {
  if (typeof target === "string") {
    const valid = target.startsWith("./") ? !leavesPackage(target) : allowBare && !/^[./]/.test(target);
    return valid ? target : null;
  }
  if (typeof target !== "object" || target === null) return null;
  const isList = Array.isArray(target);
  for (const [condition, value] of Object.entries(target)) {
    if (!isList && condition !== "default" && !conditions.includes(condition)) continue;
    const chosen = choose(value, conditions, allowBare);
    if (isList ? typeof chosen === "string" : chosen !== undefined) return chosen;
  }
  return undefined;
}
