/** Which specifiers the process answers itself, with no file. */
import { isBuiltin as isHostBuiltin } from "node:module";
import { packageOf } from "../types/absence";
import type { Manifest } from "./resolve/files";

const BETTER_SQLITE3 = "better-sqlite3";
/** The versions whose addon the stand-in knows. Any other fails to load, as other addons do. */
const KNOWN_VERSIONS = /^(9|1[0-3])\./;
/** How it looks for its addon: through a package up to version 12, and then through a file of its own. */
const LOOKUPS: Readonly<Record<string, string>> = { bindings: "bindings", "./binding": "binding" };

/** `node:sqlite` is simulated even where the host's Node has none. */
export const isBuiltin = (specifier: string): boolean => specifier === "node:sqlite" || isHostBuiltin(specifier);

/** The builtin that stands in for better-sqlite3's addon or its lookup, which then need not have been built. */
export function addonStandIn(specifier: string, importer: () => Manifest | undefined): string | undefined {
  const wanted = specifier.endsWith(".node") ? "addon" : Object.hasOwn(LOOKUPS, specifier) && LOOKUPS[specifier];
  if (!wanted) return undefined;
  const manifest = importer();
  const isKnown =
    manifest?.name === BETTER_SQLITE3
      ? KNOWN_VERSIONS.test(String(manifest.version))
      : // A bundle, or the option `nativeBinding`. A fork of the package may have another addon under this name.
        specifier.endsWith("/better_sqlite3.node") && (packageOf(specifier) ?? BETTER_SQLITE3) === BETTER_SQLITE3;
  return isKnown ? `${BETTER_SQLITE3}:${wanted}` : undefined;
}
