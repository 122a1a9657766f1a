/** `console`. It prints to the simulated standard streams, without colours, and times with the simulated clock. */
import { Console } from "node:console";
import { format } from "node:util";
import { restorable } from "../heap/recording";
import { setMember } from "../types/members";
import { FORMAT_COST } from "./metering";
import { print } from "./process/stdio";
import type { Callback } from "./callback";
import type { Members, Scope } from "./scope";

const PLAIN_METHODS = { log: 1, info: 1, debug: 1, warn: 2, error: 2 } as const;
const OTHER_METHODS = `assert clear count countReset dir dirxml group groupCollapsed groupEnd table time timeEnd timeLog
  trace`.split(/\s+/);
/** They speak only to an inspector. */
const SILENT_METHODS = ["profile", "profileEnd", "timeStamp"];

function useSimulatedClock({ kernel }: Scope, console: Console): Console {
  const started = new Map<string, number>();
  function timeLog(label = "default", ...data: unknown[]): void {
    const start = started.get(label);
    if (start !== undefined)
      console.log("%s: %sms", label, Number((kernel.monotonicClock() - start).toFixed(3)), ...data);
  }
  return Object.assign(console, {
    time(label = "default"): void {
      if (!started.has(label)) started.set(label, kernel.monotonicClock());
    },
    timeLog,
    timeEnd(label = "default"): void {
      timeLog(label);
      started.delete(label);
    },
  });
}

export function createConsole(scope: Scope): Members {
  // Node's Console is slow to build, and a plain line needs none until a group indents it.
  const state = restorable<{ full: Record<string, Callback> | undefined; printing: unknown[] }>({
    full: undefined,
    printing: [],
  });
  function output(fd: 1 | 2, text: string, args: unknown[]): void {
    scope.kernel.spendWork(FORMAT_COST(args, text));
    print(scope, fd, text);
  }
  function callFull(method: string, args: unknown[]): void {
    state.printing = args;
    const stream = (fd: 1 | 2): NodeJS.WritableStream =>
      ({ write: (text: string) => output(fd, text, state.printing) }) as never;
    const options = { stdout: stream(1), stderr: stream(2), colorMode: false, ignoreErrors: false };
    state.full ??= useSimulatedClock(scope, new Console(options)) as never;
    state.full[method]?.(...args);
  }

  const console: Members = {};
  for (const [method, fd] of Object.entries(PLAIN_METHODS)) {
    setMember(console, method, (...args: unknown[]): void =>
      state.full === undefined ? output(fd, `${format(...args)}\n`, args) : callFull(method, args),
    );
  }
  for (const method of OTHER_METHODS) setMember(console, method, (...args: unknown[]): void => callFull(method, args));
  for (const method of SILENT_METHODS) setMember(console, method, (): void => {});

  setMember(console, "createTask", () => ({ run: (task: Callback) => task() }));

  function SimulatedConsole(...args: unknown[]): Console {
    return useSimulatedClock(scope, Reflect.construct(Console, args, new.target ?? Console) as Console);
  }
  SimulatedConsole.prototype = Console.prototype as object;
  console.Console = SimulatedConsole;
  return console;
}
