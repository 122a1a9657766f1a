// The program: `supervisor --root DIR --port N`. A parent that forks it is sent each `Ready`, and is not outlived.
import { prepareRoot, runBootstrap } from "./bootstrap";
import type { Ready } from "./bootstrap";
import { EXIT_REFUSED, Refusal, log, messageOf } from "./errors";
import { HOST, USAGE, parseOptions } from "./options";
import type { Options } from "./options";

const EXIT_USAGE = 2;

function announce(ready: Ready): void {
  console.log(`supervisor: listening on http://${HOST}:${ready.port} (pid ${ready.pid})`);
  process.send?.(ready, undefined, undefined, () => undefined);
}

async function main(argv: string[]): Promise<number> {
  if (argv.includes("--help")) {
    console.log(USAGE);
    return 0;
  }
  let options: Options;
  try {
    options = parseOptions(argv);
  } catch (error) {
    log(`${messageOf(error)}\n${USAGE}`);
    return EXIT_USAGE;
  }
  const stopping = new AbortController();
  for (const event of ["SIGTERM", "SIGINT", "disconnect"]) process.on(event, () => stopping.abort());
  if (process.send && !process.connected) return 0;
  process.chdir(prepareRoot(options.root));
  await runBootstrap({ ...options, signal: stopping.signal, onReady: announce });
  return 0;
}

main(process.argv.slice(2)).then(
  (code) => process.exit(code),
  (error) => {
    log(messageOf(error));
    process.exit(error instanceof Refusal ? EXIT_REFUSED : 1);
  },
);
