/** Which programs the simulated machine has, and where. */
import { posix } from "node:path";
import { EXEC_PATH } from "../../types/machine";
import { Errno } from "../../types/syscall";
import { constants } from "../fs/constants";
import type { Scope } from "../scope";
import type { Request } from "./options";
import { isUtility } from "./utilities";

/** Where a real machine has programs that the simulated one lacks. */
export const SYSTEM_FOLDER = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin$/;

export function standInFor({ programs }: Scope, file: string): string | undefined {
  const key = [file, posix.basename(file)].find((each) => Object.hasOwn(programs, each));
  return key === undefined ? undefined : programs[key];
}

/** Where `which` finds a program. */
export function locate(scope: Scope, name: string, cwd: string, env: Request["env"]): string | undefined {
  const { kernel } = scope;
  if (name === "node") return EXEC_PATH;
  const folders = name.includes("/") ? [cwd] : (env.PATH?.split(":") ?? []);
  if (standInFor(scope, name) !== undefined || isUtility(name)) return posix.resolve("/usr/bin", name);
  const path = folders
    .map((folder) => posix.resolve(cwd, folder, name))
    .find((path) => !(kernel.call({ name: "access", path, mode: constants.X_OK }) instanceof Errno));
  if (path === undefined) kernel.noteMissing({ kind: "program", name, probe: true });
  return path;
}
