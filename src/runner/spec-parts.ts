/** Tells the files that a spec is made of from the code that it tests. */
import fs from "node:fs";
import path from "node:path";

const SPEC_ENDING = /\.(model|scenario)\.[cm]?[jt]s$/;
const IMPORTS_ENGINE = /\b(from|require|import)\s*\(?\s*["']powercut["']/;

function hasSpecBeside(folder: string): boolean {
  try {
    const name = path.basename(folder);
    return fs.readdirSync(path.dirname(folder)).some((file) => file !== name && file.replace(SPEC_ENDING, "") === name);
  } catch {
    return false;
  }
}

/** A spec, a file that imports powercut, or one in the folder that is named after a spec beside it. */
export const isSpecPart = (file: string, text: string): boolean =>
  SPEC_ENDING.test(file) || IMPORTS_ENGINE.test(text) || hasSpecBeside(path.dirname(file));
