/** Which frame of a stack to show beside a system call: the one at which a reader would change something. */
import fs from "node:fs";
import type { Place } from "../../types/story";

/** A line that passes its arguments on to any function, as promisifiers and retry wrappers do. */
const FORWARDS = /\.(?:apply|call)\(|\(\.\.\.\w+\)/;
const IMPORTS_POWERCUT = /\b(?:from|require\()\s*["']powercut["']/;

const isPackaged = ({ file }: Place): boolean => /[\\/]node_modules[\\/]/.test(file);

export class CallSites {
  private readonly texts = new Map<string, { lines: string[]; isSpec: boolean }>();

  /** `frames` are innermost first. The user's own code wins over a package, and a package over a spec that tests it. */
  choose(frames: readonly Place[]): Place | undefined {
    const own = frames.find((frame) => !isPackaged(frame));
    if (own && !this.read(own.file).isSpec) return own;
    const telling = frames.find(
      (frame) => frame === own || !FORWARDS.test(this.read(frame.file).lines[frame.line - 1] ?? ""),
    );
    return telling ?? frames[0];
  }

  /** A statement is the work of whoever wrote its SQL, and not of the driver or the ORM. */
  chooseForSql(frames: readonly Place[]): Place | undefined {
    return frames.find((frame) => !isPackaged(frame)) ?? frames.at(-1);
  }

  private read(file: string): { lines: string[]; isSpec: boolean } {
    let known = this.texts.get(file);
    if (!known) {
      // Code that a simulated program wrote has no real file.
      const text = fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, "utf8") : "";
      this.texts.set(file, (known = { lines: text.split("\n"), isSpec: IMPORTS_POWERCUT.test(text) }));
    }
    return known;
  }
}
