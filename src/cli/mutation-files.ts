/** Writes the reports of `mutate`. One that cannot be written costs a warning, and not the result. */
import fs from "node:fs";
import path from "node:path";
import { reasonOf, writeWhole } from "../campaign/files";
import { INSTALL_PEERS, VIEWER, findPeer } from "../mutation/peers";
import type { MutationResult } from "../mutation/result";
import { printable } from "../report/text";

export const MUTATE_REPORT = "mutate.json";

/** Gives the path of the page, if one was written. */
export async function writeMutationFiles(
  result: MutationResult,
  json: string,
  folder: string,
): Promise<string | undefined> {
  const { toPage, toSchema } = await import("../report/mutation-schema.js");
  const viewer = findPeer(`${VIEWER}/mutation-test-elements.js`);
  const [schema, page] = [toSchema(result), path.join(folder, "mutation.html")];
  try {
    writeWhole(path.join(folder, MUTATE_REPORT), json);
    writeWhole(path.join(folder, "mutation.json"), `${JSON.stringify(schema)}\n`);
    if (viewer) return (writeWhole(page, toPage(schema, fs.readFileSync(viewer, "utf8"))), page);
    fs.rmSync(page, { force: true });
    console.error(`powercut: the HTML report needs ${VIEWER}. Run: ${INSTALL_PEERS}`);
  } catch (error) {
    console.error(
      printable(
        `powercut: no report could be written to ${folder} (${reasonOf(error)}). Name another folder with --reports.`,
      ),
    );
  }
  return undefined;
}
