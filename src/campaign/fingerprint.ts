/** Digests of code, by which machines that share a campaign know that they run the same. */
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { Patch } from "../loader";
import { filesIn } from "./files";

const DIGEST_CHARACTERS = 16;

export interface Fingerprint {
  /** Of the spec and all that it imports. */
  digest: string;
  /** Of each file that only runs have loaded, such as the script of a child process. */
  late: Map<string, string>;
}

const digestOf = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, DIGEST_CHARACTERS);

/** Line ends and byte order marks vary between checkouts of one commit, and do not count. */
export function digestOfFile(file: string, patch?: Patch): string {
  try {
    const text = patch?.files[file] ?? fs.readFileSync(file, "utf8");
    return digestOf(text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n"));
  } catch {
    return "unreadable";
  }
}

function digestOfFiles(files: Iterable<string>, patch?: Patch): string {
  const digests = Array.from(files, (file) => digestOfFile(file, patch));
  return digestOf(digests.sort().join());
}

let engine: string | undefined;

/** Of powercut's own code: what runs mean, and the shape of their counts, may change with any build. */
export const engineDigest = (): string => (engine ??= digestOfFiles(filesIn(path.dirname(__dirname), /\.js$/)));

/** Call it as soon as the spec is loaded. `loaded` goes on growing, and each file is read when it is first seen. */
export function trackSources(loaded: ReadonlySet<string>, patch: Patch | undefined): () => Fingerprint {
  const early = new Set(loaded);
  const fingerprint: Fingerprint = { digest: digestOfFiles(early, patch), late: new Map() };
  return () => {
    for (const file of loaded)
      if (!early.has(file) && !fingerprint.late.has(file)) fingerprint.late.set(file, digestOfFile(file, patch));
    return fingerprint;
  };
}
