// The CLI as a shell runs it: flags, all its input at once, and an exit code.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { ENGINE_CLI } from "../../src/systems/engine-cli";

const CREATE = '{"command":"create_engine"}';
const created = (id: string): string =>
  `{"status":"success","command":"create_engine","result":{"engine_id":"${id}"}}\n`;

interface Invocation {
  flags: string[];
  input?: string | Uint8Array;
  code: number;
  /** What standard output must hold, or standard error if the code is not 0. The other must be empty. */
  prints: string;
}

export const INVOCATIONS: Record<string, Invocation> = {
  "blank lines, and no last newline": {
    flags: [],
    input: `\n${CREATE}\r\n \n${CREATE}`,
    code: 0,
    prints: created("engine_001") + created("engine_002"),
  },
  "bytes that are not UTF-8": { flags: [], input: Uint8Array.of(0x22, 0xff, 0x22), code: 0, prints: "not UTF-8" },
  help: { flags: ["--help"], code: 0, prints: "[--max-line-bytes 67108864] [--max-steps 10000000]" },
  "an unknown flag": { flags: ["--fast"], code: 2, prints: "Usage: engine-cli" },
  "no steps": { flags: ["--max-steps", "0"], code: 2, prints: "--max-steps must be" },
  "too long a line": { flags: ["--max-line-bytes", "1e9"], code: 2, prints: "--max-line-bytes must be" },
};

export async function invoke(name: string): Promise<{ code: number; printed: string; other: string }> {
  const { flags, input, prints } = INVOCATIONS[name]!;
  const child = spawn(process.execPath, [ENGINE_CLI, ...flags]);
  const texts = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) child[stream].on("data", (chunk) => (texts[stream] += chunk));
  child.stdin.on("error", () => {}).end(input);
  const [code, signal] = await once(child, "close");
  if (signal !== null) throw new Error(`the CLI was killed by ${signal}`);
  const [printed, other] = code === 0 ? [texts.stdout, texts.stderr] : [texts.stderr, texts.stdout];
  return { code, printed: printed.includes(prints) ? prints : printed, other };
}
