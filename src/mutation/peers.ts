/** Packages that only `mutate` needs. They are optional, and looked for beside powercut and then in the user's project. */
import { createRequire } from "node:module";
import path from "node:path";

export const INSTRUMENTER = "@stryker-mutator/instrumenter";
export const VIEWER = "mutation-testing-elements";
export const INSTALL_PEERS = `npm install --save-dev ${INSTRUMENTER}@9 ${VIEWER}@3`;

export function findPeer(specifier: string): string | undefined {
  for (const from of [__filename, path.resolve("package.json")]) {
    try {
      return createRequire(from).resolve(specifier);
    } catch {
      continue;
    }
  }
  return undefined;
}
