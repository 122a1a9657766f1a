/** Tells the files that a spec is made of from the code that it tests. */
import fs from "node:fs";
import path from "node:path";

const SPEC_ENDING = /\.(model|scenario)\.[cm]?[jt]s$/;
const IMPORTS_ENGINE = /\b(from|require|import)\s*\(?\s*["']powercut["']/;
/** In these, a folder with a spec's name is the code under test. */
const CODE_FOLDERS = ["src", "lib"];

function hasSpecBeside(folder: string): boolean {
  try {
    const name = path.basename(folder);
    return fs.readdirSync(path.dirname(folder)).some((file) => file !== name && file.replace(SPEC_ENDING, "") === name);
  } catch {
    return false;
  }
}

function isFolderOfParts(folder: string): boolean {
  const parent = path.dirname(folder);
  if (parent === folder || fs.existsSync(path.join(folder, "package.json"))) return false;
  return (!CODE_FOLDERS.includes(path.basename(parent)) && hasSpecBeside(folder)) || isFolderOfParts(parent);
}

/** A spec, a file that imports powercut, or one below the folder that is named after a spec beside it. */
export const isSpecPart = (file: string, text: string): boolean =>
  SPEC_ENDING.test(file) || IMPORTS_ENGINE.test(text) || isFolderOfParts(path.dirname(file));
