/** Reads a unified diff, and applies it in memory. No file is changed. */
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { StructuredPatch } from "diff";
import { UsageError } from "../types/errors";
import type { Patch } from "./contract";
import { messageOf } from "./problems";
import { withoutBom } from "./text";

const MAKE_ONE = "Make it with `git diff` or `diff -u`.";

function library(): typeof import("diff") {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- most runs have no patch
  return require("diff") as typeof import("diff");
}

/** Paths in the diff are relative to `cwd`, or else to the patch's folder or one above it. */
export function readPatch(file: string, cwd: string): Patch {
  const path = resolve(cwd, file);
  const changes = parse(path, file);
  const roots = [resolve(cwd), ...ancestors(dirname(path))];
  let refusal: UsageError | undefined;
  for (const root of roots) {
    for (const prefixed of [true, false]) {
      const result = applyAll(changes, root, prefixed, file);
      if (result instanceof UsageError) refusal ??= result;
      else if (result !== undefined) return result;
    }
    // The files are here. Another copy of them further up is not the one that is meant.
    if (refusal !== undefined) throw refusal;
  }
  const names = changes.map((change) => namesOf(change, true).at(-1)).join(", ");
  throw new UsageError(
    `cannot find what the patch changes (${names})`,
    "Run from the folder that its paths start at.",
    file,
  );
}

function ancestors(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...ancestors(dirname(folder))];
}

/** Line ends and byte order marks are dropped from both the patch and the files, so they need not agree. */
function clean(text: string): string {
  return withoutBom(text).replace(/\r+\n/g, "\n");
}

function parse(path: string, file: string): StructuredPatch[] {
  let text: string;
  try {
    const bytes = readFileSync(path);
    // PowerShell saves redirected output as UTF-16.
    text = clean(bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "utf8"));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const problem = code === "ENOENT" ? "there is no such patch file" : `cannot read the patch (${code})`;
    throw new UsageError(problem, "Give --patch the path of a unified diff.", file);
  }
  if (text.trim() === "") throw new UsageError("the patch is empty", MAKE_ONE, file);
  // `git format-patch` ends with a signature, whose first line looks like a removal.
  text = text.replace(/^([ +-])\ufeff/gm, "$1").replace(/^-- \n\d.*\n*$(?![^])/m, "");
  let changes: StructuredPatch[];
  try {
    changes = library().parsePatch(text.replace(/^((?:---|\+\+\+) )"(.*)"/gm, (_, mark, name) => mark + unquote(name)));
  } catch (error) {
    throw new UsageError(`the patch is malformed: ${messageOf(error)}`, MAKE_ONE, file);
  }
  changes = changes.filter(({ hunks }) => hunks.length > 0);
  if (changes.length === 0 || changes.some((change) => namesOf(change, false).length === 0)) {
    throw new UsageError("this is not a unified diff that changes a file", MAKE_ONE, file);
  }
  return changes;
}

/** Git writes the bytes of unusual names as octal escapes. */
function unquote(name: string): string {
  const decode = (escapes: string): string =>
    Buffer.from(escapes.match(/\d{3}/g)!.map((octal) => parseInt(octal, 8))).toString();
  return name.replace(/(?:\\[0-3][0-7]{2})+/g, decode).replace(/\\(["\\])/g, "$1");
}

/** The old name and the new, without /dev/null. `prefixed` drops the first folder, such as git's "a/". */
function namesOf({ oldFileName, newFileName }: StructuredPatch, prefixed: boolean): string[] {
  const names = [oldFileName, newFileName].filter((name): name is string => !!name && name !== "/dev/null");
  const [oldPrefix, newPrefix] = names.map((name) => name.split("/")[0]);
  const hasPrefix = names.length === 1 ? /^[a-z]\//.test(names[0]!) : oldPrefix !== newPrefix;
  return prefixed && hasPrefix ? names.map((name) => name.replace(/^[^/]+\//, "")) : names;
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** The real path of a file that may not exist yet. */
function realPathOf(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : join(realPathOf(dirname(path)), basename(path));
}

/** Undefined if the files that it changes are not under `root`. */
function applyAll(
  changes: StructuredPatch[],
  root: string,
  prefixed: boolean,
  file: string,
): Patch | UsageError | undefined {
  const files: Record<string, string> = {};
  const removed: string[] = [];
  for (const change of changes) {
    const names = namesOf(change, prefixed);
    const paths = names.map((name) => realPathOf(resolve(root, name)));
    const present = paths.filter((path) => path in files || isFile(path));
    const fromNothing = change.hunks.every(({ oldLines }) => oldLines === 0);
    const creates = change.oldFileName === "/dev/null" || (fromNothing && present.length === 0);
    // Of "store.js" and "store.js.orig", the shorter is the one that programs load.
    const source = creates ? paths.at(-1) : present.sort((a, b) => a.length - b.length)[0];
    if (source === undefined) return undefined;
    const before = files[source] ?? (isFile(source) ? clean(readFileSync(source, "utf8")) : "");
    const after = creates && before !== "" ? false : library().applyPatch(before, change);
    if (after === false) {
      const remedy = "Make it again from the present code; if it has been applied already, leave it out.";
      return new UsageError(`the patch no longer applies to ${source}`, remedy, file);
    }
    const renames = /^a\//.test(change.oldFileName ?? "") && /^b\//.test(change.newFileName ?? "") && prefixed;
    const target = change.newFileName === "/dev/null" ? undefined : renames ? paths[1] : source;
    if (target !== undefined) files[target] = after;
    if (target !== source) removed.push(source);
  }
  return removed.length > 0 ? { files, removed } : { files };
}
