// Runs git or npm to its end.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Refusal, codeOf } from "../errors";
import { killGroup } from "../process-group";
import { withoutCredentials } from "./git-url";

const MAX_QUOTED_CHARACTERS = 1000;
const MAX_KEPT_CHARACTERS = 64 * 1024;
/** Something that it has started, such as a shared ssh connection, may keep its output open. */
const MAX_OUTPUT_WAIT_MS = 1000;

export interface Setting {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Its reason is thrown. */
  signal: AbortSignal;
}

/** Throws a `Refusal` if the program says that it failed, and another error if somebody ended it. */
export async function runProgram(program: string, args: readonly string[], setting: Setting): Promise<void> {
  const { cwd, env, signal } = setting;
  signal.throwIfAborted();
  // Detached, it has no terminal at which to wait for a password, and all that it starts can be ended with it.
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ["ignore", "ignore", "pipe"] });
  try {
    await once(child, "spawn");
  } catch (error) {
    throw codeOf(error) === "ENOENT" ? new Refusal(`${program} is not installed, or is not on the PATH`) : error;
  }
  let output = "";
  child.stderr
    .setEncoding("utf8")
    .on("data", (text: string) => output.length < MAX_KEPT_CHARACTERS && (output += text));
  let timer: NodeJS.Timeout | undefined;
  child.once("exit", () => (timer = setTimeout(() => child.stderr.destroy(), MAX_OUTPUT_WAIT_MS)));
  const end = (): void => killGroup(child.pid as number);
  signal.addEventListener("abort", end);
  const [code, killedBy] = (await once(child, "close")) as [number | null, NodeJS.Signals | null];
  clearTimeout(timer);
  signal.removeEventListener("abort", end);
  signal.throwIfAborted();
  if (killedBy) throw new Error(`${program} was ended by ${killedBy}`);
  const quoted = withoutCredentials(output).trim().slice(-MAX_QUOTED_CHARACTERS);
  if (code !== 0) throw new Refusal(`${program} failed with the exit code ${code}: ${quoted}`);
}
