/** One counterexample on the disk for each failure, from when it is first seen. A better one is written before the last is removed. */
import fs from "node:fs";
import type { Finding } from "../types/result";
import { fileFor, save } from "./corpus";
import { reasonOf, statOf } from "./files";

export class FailureFiles {
  /** Why a file could not be written, the last time that happened. */
  problem: string | undefined;
  /** By the number of the failing run. Two runs may shrink to one file. */
  private readonly files = new Map<number, string>();
  /** A file that an earlier campaign left is never removed. */
  private readonly created = new Set<string>();

  /** Without a corpus, nothing is saved. */
  constructor(
    private readonly corpus: string | undefined,
    private readonly name: string,
    private readonly specFile: string,
  ) {}

  /** Gives the file that holds the run's failure now. */
  save(run: number, finding: Finding): string | undefined {
    const { corpus, name, specFile } = this;
    if (corpus === undefined) return undefined;
    const earlier = this.files.get(run);
    try {
      const file = fileFor(corpus, name, specFile, finding);
      if (!statOf(file)) this.created.add(file);
      this.files.set(run, save(corpus, name, specFile, finding));
    } catch (error) {
      const which = earlier === undefined ? "counterexample" : "shrunk counterexample";
      this.problem = `The ${which} could not be saved in ${corpus} (${reasonOf(error)}). Name another folder with --corpus.`;
    }
    this.removeIfUnused(earlier);
    return this.files.get(run);
  }

  /** The run's failure has proved to be a known one, or none. */
  discard(run: number): void {
    const file = this.files.get(run);
    this.files.delete(run);
    this.removeIfUnused(file);
  }

  private removeIfUnused(file: string | undefined): void {
    if (file === undefined || !this.created.has(file) || [...this.files.values()].includes(file)) return;
    try {
      fs.rmSync(file);
    } catch {
      // It still replays, so it does no harm where it is.
    }
  }
}
