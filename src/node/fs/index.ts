/**
 * The simulated `node:fs` and `node:fs/promises`.
 *
 * They turn each function into the system calls that Node makes on Linux, and pass on whatever the kernel answers.
 * They never touch the real disk or clock, and never hand out a function of the real `fs`. See docs/fs.md.
 */
import nativeFs from "node:fs";
import { exported } from "../../heap/recording";
import type { Kernel } from "../../sim/kernel";
import { setMember } from "../../types/members";
import type { Scope } from "../scope";
import { addGlob } from "./borrowed";
import { createCallbackModule } from "./callbacks";
import { createPromisesModule } from "./promises";

type Module = Record<string, unknown>;

/** What the host's Node exports and is not simulated. It is the same for every process, so it is found once. */
let unsimulated: { fs: string[]; promises: string[] } | undefined;

function missingFrom(module: Module, native: object): string[] {
  return Object.keys(native).filter((name) => !(name in module));
}

const REMEDY = "Use another function of node:fs; docs/fs.md lists those that are simulated.";

function addRefusals(kernel: Kernel, module: Module, prefix: string, names: readonly string[]): void {
  for (const name of names) {
    // Not an arrow function: some of these are classes.
    setMember(module, name, function (): never {
      return kernel.refuse(`${prefix}.${name}`, REMEDY);
    });
  }
}

/** Builds the two modules of one simulated process. */
export function createFs(scope: Scope): { fs: object; promises: object } {
  const { kernel } = scope;
  const promises = createPromisesModule(scope, {
    read: (options) => createReadStream(undefined, options),
    write: (options) => createWriteStream(undefined, options),
  });
  const fs = createCallbackModule(scope, promises);
  if ("glob" in nativeFs) addGlob(scope, fs, promises);
  const { createReadStream, createWriteStream } = fs;
  unsimulated ??= { fs: missingFrom(fs, nativeFs), promises: missingFrom(promises, nativeFs.promises) };
  addRefusals(kernel, fs, "fs", unsimulated.fs);
  addRefusals(kernel, promises, "fs.promises", unsimulated.promises);
  return { fs: exported(fs), promises: exported(promises) };
}
