/** Real SQLite on the simulated disk, behind `node:sqlite` and better-sqlite3's addon. None of it loads until code asks. */
/* eslint-disable @typescript-eslint/no-require-imports */
import type { Factory } from "../scope";

const createAddon: Factory = (scope) =>
  (require("./addon/module") as typeof import("./addon/module")).createAddon(scope);

/** The loader gives the last three their names: see `loader/builtin-names.ts`. */
export const SQLITE_BUILTINS: Record<string, Factory> = {
  sqlite: (scope) => (require("./builtin/module") as typeof import("./builtin/module")).createModule(scope),
  "better-sqlite3:addon": createAddon,
  "better-sqlite3:bindings": (scope) => () => scope.builtin("better-sqlite3:addon"),
  "better-sqlite3:binding": (scope) => ({
    getBinding: (given: unknown) => (typeof given === "object" && given) || scope.builtin("better-sqlite3:addon"),
    getPrebuildPath: () => null,
  }),
};
