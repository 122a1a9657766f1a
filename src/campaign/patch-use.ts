/** A patch that no spec loads has been tested by nothing, so a pass with it would mislead. */
import path from "node:path";
import type { Patch } from "../loader";
import { UsageError } from "../types/errors";
import type { SuiteResult } from "../types/result";

/** These steer the loader without being loaded. */
const MANIFEST = /^(package|tsconfig.*)\.json$/;

export interface PatchUse {
  /** The number of files that it changes or removes. */
  changes: number;
  unloaded: string[];
}

export function patchUseOf({ files, removed = [] }: Patch, loaded: ReadonlySet<string>): PatchUse {
  const changed = Object.keys(files);
  const unloaded = changed.filter((file) => !loaded.has(file) && !MANIFEST.test(path.basename(file)));
  return { changes: changed.length + removed.length, unloaded };
}

/** Throws if the patch did nothing. Gives notes if only a part did nothing, or if the work ended before it could have. */
export function judgePatchUse({ changes, unloaded }: PatchUse, { tests, interrupted, patch }: SuiteResult): string[] {
  if (unloaded.length === 0 || interrupted) return [];
  const names = unloaded.map((file) => path.relative(process.cwd(), file)).join(", ");
  if (unloaded.length < changes || tests.some(({ status }) => status === "fail"))
    return [`No spec loaded ${names}, so that much of the patch had no effect.`];
  throw new UsageError(
    `the patch had no effect: no spec loaded ${names}`,
    "Name a spec that uses this code, and patch the very file that it loads (the source, or its built copy).",
    patch,
  );
}
