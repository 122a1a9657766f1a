/** A stand-in for a simulated process that hands out the real builtins, and projects in temporary folders. */
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { runInThisContext } from "node:vm";
import { DEAD, type FuelCounter } from "../../sim/kernel";
import { DEFAULT_OS } from "../../sim/os";
import { Loader, type ModuleSystem } from "../index";

/** Under Jest, `globalThis` is not the global of the realm that loaded code runs in. */
export const realGlobal = runInThisContext("this");
const realRequire = createRequire(__filename);
const base = {};
for (const name of Object.getOwnPropertyNames(realGlobal)) {
  if (name !== "hostOnly") Object.defineProperty(base, name, { value: realGlobal[name], writable: true });
}

export interface TestProcess {
  system: ModuleSystem;
  global: any;
  fuelCounter: FuelCounter;
  stored: Map<string, string>;
  load(path: string, options?: { main?: boolean }): any;
}

export function startProcess(loader = new Loader(), fuel = 1e9): TestProcess {
  const global = Object.create(base);
  const stored = new Map<string, string>();
  const fuelCounter = {
    fuel,
    stop(): never {
      throw DEAD;
    },
  };
  const system = loader.instantiate({
    paths: DEFAULT_OS.paths,
    fuelCounter,
    global,
    builtin: (name) => (name === "powercut" ? { engine: true } : realRequire(`node:${name}`)),
    readStored: (path) => stored.get(path),
    followLinks: (path) => path,
    missAddon(): void {},
    refuse(feature): never {
      throw new Error(`refused: ${feature}`);
    },
  });
  global.globalThis = global.global = global;
  global.Function = system.Function;
  global.eval = (source: string) => system.evaluate(source);
  const load = (path: string, options?: { main?: boolean }) => {
    const result = system.load(path, options);
    return "then" in result ? result.then(({ exports }) => exports) : result.exports;
  };
  return { system, global, fuelCounter, stored, load };
}

const folders: string[] = [];

/** Writes the files to a new folder, whose name has a space, parentheses and a letter outside ASCII. */
export function project(files: Record<string, string>): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "loader (é) ")));
  folders.push(folder);
  for (const [name, text] of Object.entries({ "package.json": "{}", ...files })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

export function removeProjects(): void {
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true });
}

/** Loads the first of the files, and returns its exports. */
export function run(files: Record<string, string>, process = startProcess()): any {
  return process.load(join(project(files), Object.keys(files)[0]!));
}

export async function thrownBy(work: () => unknown): Promise<any> {
  try {
    await work();
  } catch (error) {
    return error;
  }
  throw new Error("nothing was thrown");
}
