import fs from "node:fs";
import path from "node:path";
import { reasonOf } from "../../campaign/files";
import { UsageError } from "../../types/errors";
import type { Starter } from "./templates";

const ELSEWHERE = 'Name another folder, as in "powercut init models/first".';

/** Writes all of them or none, and never over anything. */
export function writeStarters(folder: string, starters: readonly Starter[]): void {
  const made: string[] = [];
  try {
    fs.mkdirSync(folder, { recursive: true });
    for (const { name, text } of starters) {
      const file = path.join(folder, name);
      const descriptor = fs.openSync(file, "wx");
      made.push(file);
      try {
        fs.writeFileSync(descriptor, text);
      } finally {
        fs.closeSync(descriptor);
      }
    }
  } catch (error) {
    for (const file of made) fs.rmSync(file);
    const { code, path: place = folder } = error as NodeJS.ErrnoException;
    const problem =
      code === "EEXIST" ? "it exists, and init overwrites nothing" : `it cannot be written (${reasonOf(error)})`;
    throw new UsageError(problem, ELSEWHERE, place);
  }
}
