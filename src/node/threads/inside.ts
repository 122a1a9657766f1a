/** A worker thread from the inside: what it was started with, and how its `process` differs from that of the main thread. */
import { Readable, Writable } from "node:stream";
import type { Inherited, Kernel } from "../../sim/kernel";
import { setMember } from "../../types/members";
import type { ChannelEvent } from "../../types/syscall";
import { codedError } from "../fs/errors";
import type { Members, Scope } from "../scope";
import { openMessage } from "./ports";
import { type Briefing, type Entry, letterOf, packThrown } from "./protocol";
import { shareEnv } from "./shared-env";
import { createEnvironmentData } from "./worker";

type Message = ChannelEvent & { type: "message" };

const MAIN_THREAD_ONLY = "abort chdir setuid seteuid setgid setegid setgroups initgroups".split(" ");

const controlOf = (kernel: Kernel): number => (kernel.inherited?.thread as NonNullable<Inherited["thread"]>).control;

const unsupported = (operation: string): Error =>
  codedError("ERR_WORKER_UNSUPPORTED_OPERATION", `${operation} is not supported in workers`, TypeError);

export function readBriefing(scope: Scope): Briefing {
  return openMessage(scope, scope.kernel.receive(controlOf(scope.kernel), 0) as Message).value as Briefing;
}

function inputFromParent(kernel: Kernel): Readable {
  let subscribed = false;
  const stdin = new Readable({
    read() {
      if (subscribed) return;
      subscribed = true;
      const subscription = kernel.subscribe(controlOf(kernel), (event) => {
        const chunk = event.type === "message" ? (event.body.value as Uint8Array | null) : null;
        subscription.paused = chunk === null;
        stdin.push(chunk && Buffer.from(chunk));
      });
    },
  });
  return stdin;
}

function outputToParent(kernel: Kernel, stream: "stdout" | "stderr"): Writable {
  return new Writable({
    write(chunk: Buffer, _encoding, done) {
      kernel.threads.tell(controlOf(kernel), letterOf({ stream, chunk: new Uint8Array(chunk) }));
      done();
    },
  });
}

function adaptProcess(scope: Scope, { streams, sharesEnv }: Briefing): void {
  const { kernel } = scope;
  const process = scope.builtin("process") as Members;
  for (const name of MAIN_THREAD_ONLY) {
    const disabled = (): never => {
      throw unsupported(`process.${name}()`);
    };
    process[name] = Object.assign(disabled, { disabled: true });
  }
  setMember(process, "umask", (mask?: unknown): number => {
    if (mask !== undefined) throw unsupported("Setting process.umask()");
    return kernel.umask();
  });
  process.stdin = streams.stdin ? inputFromParent(kernel) : Readable.from([], { objectMode: false });
  for (const name of ["stdout", "stderr"] as const) if (streams[name]) process[name] = outputToParent(kernel, name);
  if (sharesEnv) shareEnv(scope, true);
}

/** To be called before any of the thread's code. Gives what it is to run. */
export function enterThread(scope: Scope): Entry {
  const { kernel, lifecycle } = scope;
  const briefing = scope.get(readBriefing);
  for (const [key, value] of briefing.environmentData) scope.get(createEnvironmentData).set(key, value);
  adaptProcess(scope, briefing);
  setMember(lifecycle, "reportFatal", (error) =>
    kernel.threads.tell(controlOf(kernel), letterOf({ thrown: packThrown(error) })),
  );
  // A counted call, so that a plan can hold back even a thread that makes no other.
  kernel.call({ name: "post", channel: controlOf(kernel), letter: letterOf("online") });
  return briefing.entry;
}
