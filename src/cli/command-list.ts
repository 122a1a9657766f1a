/** Every file in commands/ is a command, so adding one changes no other file. */
import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import type { Command } from "./command";

const folder = path.join(__dirname, "commands");
const load = createRequire(__filename);

export const COMMANDS: readonly Command[] = readdirSync(folder)
  .filter((file) => /^[a-z-]+\.[jt]s$/.test(file))
  .map((file) => (load(path.join(folder, file)) as { command: Command }).command);
