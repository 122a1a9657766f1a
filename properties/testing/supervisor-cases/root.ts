// Roots that are laid out by hand, and read back.
import fs from "node:fs";
import { dirname, join } from "node:path";
import type { Behaviour } from "./fake-service";

export const MASTER_CONFIG = "core/master_config.json";
export const QUEUE = "core/update_queue.json";
export const STATE = "supervisor/state.json";
export const RUN = "supervisor/run";

/** Above the highest pid that Linux gives. */
export const NO_PID = 5_000_000;

/** Text or bytes, `-> target` for a symbolic link, or an object for its JSON. */
export type Files = Record<string, string | object>;

const LINK = "-> ";

export function writeFiles(root: string, files: Files): void {
  for (const [name, contents] of Object.entries(files)) {
    const path = join(root, name);
    fs.mkdirSync(dirname(path), { recursive: true });
    if (typeof contents === "string" && contents.startsWith(LINK)) fs.symlinkSync(contents.slice(LINK.length), path);
    else if (typeof contents === "string" || Buffer.isBuffer(contents)) fs.writeFileSync(path, contents);
    else fs.writeFileSync(path, JSON.stringify(contents));
  }
}

export function makeRoot(dir: string, files: Files = {}): string {
  const root = fs.mkdtempSync(`${dir}/root-`);
  writeFiles(root, files);
  return root;
}

/** Every file and link below `folder`, as text. */
export function filesIn(folder: string, prefix = ""): Record<string, string> {
  const files: Record<string, string> = {};
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const [path, name] = [join(folder, entry.name), prefix + entry.name];
    if (entry.isDirectory()) Object.assign(files, filesIn(path, `${name}/`));
    else if (entry.isSymbolicLink()) files[name] = LINK + fs.readlinkSync(path);
    else if (entry.isFile()) files[name] = fs.readFileSync(path, "utf8");
  }
  return files;
}

export const masterConfig = (changes: object = {}): object => ({
  extensions: {},
  tool_configs: {},
  port_assignments: { extensions: {}, services: {} },
  ...changes,
});

export const assigning = (extensions: unknown, services: unknown = {}): object =>
  masterConfig({ port_assignments: { extensions, services } });

export const fakeService = (behaviour: Behaviour = {}): string =>
  `require(${JSON.stringify(join(__dirname, "fake-service.ts"))}).serve(${JSON.stringify(behaviour)});`;

/** The extension `mail`, with the service `mail.worker`. */
export const withWorker = (behaviour: Behaviour = {}, declared: object = {}): Files => ({
  "extensions/mail/services.json": { worker: { entry: "worker.js", ...declared } },
  "extensions/mail/worker.js": fakeService(behaviour),
});
