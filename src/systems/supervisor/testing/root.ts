import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { layoutOf } from "../files";
import { createMasterConfigIfNew } from "../master-config";

const folders: string[] = [];
beforeEach(() => void jest.spyOn(console, "error").mockImplementation(() => undefined));
afterEach(() => jest.restoreAllMocks());
afterAll(() => folders.splice(0).forEach((folder) => fs.rmSync(folder, { recursive: true, force: true })));

/** A real root with a new master config, and then `files`. It is removed after the suite. */
export function makeRoot(files: Record<string, string | object> = {}) {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "supervisor unit "));
  folders.push(root);
  const layout = layoutOf(root);
  for (const folder of ["core", "extensions", "supervisor/run"])
    fs.mkdirSync(path.join(root, folder), { recursive: true });
  createMasterConfigIfNew(layout);
  const at = (name: string) => path.join(root, name);
  const write = (name: string, contents: string | object) => {
    fs.mkdirSync(path.dirname(at(name)), { recursive: true });
    fs.writeFileSync(at(name), typeof contents === "string" ? contents : JSON.stringify(contents));
  };
  const read = (name: string) => fs.readFileSync(at(name), "utf8");
  const editMaster = (change: object) =>
    write("core/master_config.json", { ...JSON.parse(read("core/master_config.json")), ...change });
  for (const [name, contents] of Object.entries(files)) write(name, contents);
  return { layout, at, write, read, editMaster, list: (name: string) => fs.readdirSync(at(name)).sort() };
}
