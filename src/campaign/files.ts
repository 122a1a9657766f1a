/** The few things that a campaign does to the real disk. */
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { UsageError } from "../types/errors";

const MAX_FOLDER_DEPTH = 32;

export const reasonOf = (error: unknown): string => (error as Error).message.replace(/, \w+ '.*$/s, "");

/** Whole or not at all, whatever interrupts it and whoever else writes there. */
export function writeWhole(file: string, text: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const temporary = `${file}.${randomBytes(6).toString("hex")}.tmp`;
  try {
    fs.writeFileSync(temporary, text, { flush: true });
    fs.renameSync(temporary, file);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

export function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file);
  } catch {
    return undefined;
  }
}

/** The files below `folder` whose names match, sorted; without node_modules and hidden folders. */
export function filesIn(folder: string, name: RegExp, depth = 0): string[] {
  let entries: fs.Dirent[];
  try {
    entries = fs.readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    throw new UsageError(
      `the folder cannot be read (${reasonOf(error)})`,
      "Mend its permissions, or name another.",
      folder,
    );
  }
  return entries
    .filter((entry) => entry.name !== "node_modules" && !entry.name.startsWith("."))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const full = path.join(folder, entry.name);
      if (entry.isDirectory()) return depth < MAX_FOLDER_DEPTH ? filesIn(full, name, depth + 1) : [];
      if (!name.test(entry.name)) return [];
      if (statOf(full)?.isFile()) return [full];
      throw new UsageError("this is no file, nor a link to one", "Mend the link, or remove it.", full);
    });
}
