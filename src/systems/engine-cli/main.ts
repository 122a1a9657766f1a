// The program: requests on standard input, replies on standard output. It ends when its input does.
import { once } from "node:events";
import { parseArgs } from "node:util";
import { checkWholeNumber } from "../kernel/errors";
import { Server, type Limits } from "./server";

const DEFAULT_MAX_LINE_BYTES = 64 * 2 ** 20;
/** A line must fit in a string. */
const HIGHEST_MAX_LINE_BYTES = 500 * 2 ** 20;
const DEFAULT_MAX_STEPS = 10_000_000;
const EXIT_USAGE = 2;

const USAGE = `Usage: engine-cli [--max-line-bytes ${DEFAULT_MAX_LINE_BYTES}] [--max-steps ${DEFAULT_MAX_STEPS}]
Answers each line of JSON on standard input, such as {"command":"create_engine"}, with one on standard output.`;

/** Undefined if help was asked for. */
function parseLimits(): Limits | undefined {
  const { values } = parseArgs({
    options: { "max-line-bytes": { type: "string" }, "max-steps": { type: "string" }, help: { type: "boolean" } },
  });
  const maxLineBytes = Number(values["max-line-bytes"] ?? DEFAULT_MAX_LINE_BYTES);
  const maxSteps = Number(values["max-steps"] ?? DEFAULT_MAX_STEPS);
  checkWholeNumber("--max-line-bytes", maxLineBytes, 1, HIGHEST_MAX_LINE_BYTES);
  checkWholeNumber("--max-steps", maxSteps, 1);
  return values.help ? undefined : { maxLineBytes, maxSteps };
}

async function serve(server: Server): Promise<void> {
  // The client has gone, and there is nothing to save.
  process.stdout.on("error", () => process.exit());
  const take = async (chunk: Buffer): Promise<void> => {
    // Waiting for a slow reader keeps replies from piling up in memory.
    for (const reply of server.receive(chunk)) if (!process.stdout.write(reply)) await once(process.stdout, "drain");
  };
  for await (const chunk of process.stdin) await take(chunk);
  // The last line may lack its newline.
  await take(Buffer.from("\n"));
}

try {
  const limits = parseLimits();
  if (limits === undefined) console.log(USAGE);
  else void serve(new Server(limits));
} catch (error) {
  console.error(`${(error as Error).message}\n${USAGE}`);
  process.exitCode = EXIT_USAGE;
}
