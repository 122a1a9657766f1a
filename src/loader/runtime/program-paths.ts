/** The loader works with the simulation's paths. These turn what a program gives it into those. */
import type { PathSyntax } from "../../sim/os";
import type { Verb } from "../resolve/resolver";

const DRIVE_IN_URL = /^file:\/+c:(?=\/)/i;

/** A file URL without the drive of the simulation's tree, on a system that has drives. */
export const inwardUrl = ({ module }: PathSyntax, url: string): string =>
  module.sep === "/" ? url : url.replace(DRIVE_IN_URL, "file://");

export const outwardUrl = ({ module, outward }: PathSyntax, url: string): string =>
  module.sep === "/" ? url : url.replace(/^file:\/\/(?=\/)/, `file:///${outward("/").slice(0, -1)}`);

/** `import` takes URLs, so on Windows it takes no path with a drive. */
export function inwardSpecifier(paths: PathSyntax, specifier: string, verb: Verb): string {
  if (paths.module.sep === "/") return specifier;
  if (specifier.startsWith("file:")) return inwardUrl(paths, specifier);
  if (verb === "require") return specifier.replaceAll("\\", "/").replace(/^(?:\/\/\?\/)?c:(?=\/)/i, "");
  if (!/^[a-z]:[\\/]/i.test(specifier)) return specifier;
  const message = `On Windows, absolute paths must be valid file:// URLs. Received protocol '${specifier.slice(0, 2).toLowerCase()}'`;
  throw Object.assign(new Error(message), { code: "ERR_UNSUPPORTED_ESM_URL_SCHEME" });
}
