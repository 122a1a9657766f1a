/** What the native builds have and the WebAssembly build lacks. Its error would accuse a correct program, so the run is refused. */
import type { Kernel } from "../../sim/kernel";

const REMEDY = "The WebAssembly build of SQLite lacks it: see docs/sqlite.md. Keep it out of what the spec runs.";
const [ENCODING_OFFSET, UTF8] = [59, 1];
const CHANGES_ROWS = /^\s*(with\b[^]*\)\s*)?(update|delete)\b/i;

/** `limitsChanges` is whether the driver's build has SQLITE_ENABLE_UPDATE_DELETE_LIMIT. */
export function refuseIfLacking(kernel: Kernel, message: string, sql: string, limitsChanges: boolean): void {
  const name = /^no such (?:module|function): (fts[34]\w*|geopoly\w*|soundex)$/i.exec(message)?.[1];
  if (name) kernel.refuse(`SQLite's ${name}`, REMEDY);
  if (limitsChanges && /^near "(limit|order)": syntax error$/i.test(message) && CHANGES_ROWS.test(sql))
    kernel.refuse(
      "ORDER BY or LIMIT in an UPDATE or DELETE",
      `${REMEDY} Or use "WHERE rowid IN (SELECT ... LIMIT n)".`,
    );
}

/** The build would read such a database as UTF-8, and call it malformed. The schema's text tells it from a damaged header. */
export function refuseIfUtf16(kernel: Kernel, firstPage: Uint8Array): void {
  if ((firstPage[ENCODING_OFFSET] ?? 0) <= UTF8 || !Buffer.from(firstPage).includes("t\0a\0b\0l\0e")) return;
  if (Buffer.from(firstPage).indexOf("SQLite format 3") === 0) kernel.refuse("a SQLite database in UTF-16", REMEDY);
}

export function refuseExtension(kernel: Kernel, path: string): never {
  return kernel.refuse(
    `the SQLite extension ${path}`,
    "An extension is native code, which cannot run in the simulation. Define its functions in JavaScript, or keep it out of what the spec runs.",
  );
}
