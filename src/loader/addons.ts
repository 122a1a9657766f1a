/** A native addon makes system calls that no simulation sees. So it fails to load as a missing one does, and fallbacks run. */
import { packageOf } from "../types/absence";
import { LoadFailure } from "./problems";

export const isAddon = (path: string): boolean => path.endsWith(".node");

export function addonFailure(path: string): LoadFailure {
  const owner = packageOf(path);
  return new LoadFailure({
    code: "MODULE_NOT_FOUND",
    message: `Cannot find module '${path}'`,
    problem: `${path} is a native addon${owner ? ` of the package ${owner}` : ""}, whose system calls cannot be simulated`,
    remedy: "Use a package written in JavaScript in its place, or keep it out of what the spec imports.",
    path,
  });
}
