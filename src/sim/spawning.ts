/** The `spawn` system call: a child process, its standard streams, and the channel on which its parent hears of its exit. */
import { setMember } from "../types/members";
import { Errno } from "../types/syscall";
import type { ChannelEvent, Stdio, Syscall, SyscallResult } from "../types/syscall";
import { Endpoint } from "./channels/endpoint";
import type { Ending, Process } from "./process";

/** More than this many at once is a fork bomb. */
export const MAX_LIVING_PROCESSES = 256;
const STANDARD_STREAMS = 3;
const S_IFMT = 0o170000;
const S_IFDIR = 0o040000;

/** Where one of a process's standard descriptors leads. Nothing means the terminal, whose text the story may show. */
export type Stream = { channel: number } | { file: number } | "ignore" | undefined;

function exitEvent(ending: Ending): ChannelEvent & { type: "exit" } {
  const status = "status" in ending ? ending.status : ending.cause === "crash" ? 1 : "SIGKILL";
  return typeof status === "number"
    ? { type: "exit", code: status & 0xff, signal: null }
    : { type: "exit", code: null, signal: status };
}

function connect(parent: Process, child: Process, stdio: Stdio, fd: number): { stream: Stream; pipe?: number } {
  if (stdio === "pipe" || stdio === "ipc") {
    const [ours, theirs] = Endpoint.pair("pipe");
    return { stream: { channel: child.channels.add(theirs) }, pipe: parent.channels.add(ours) };
  }
  const own = stdio === "inherit" ? fd : typeof stdio === "object" && "file" in stdio ? stdio.file : Infinity;
  const { streams } = parent.main;
  const isStream = own < Math.max(STANDARD_STREAMS, streams.length) || stdio === "inherit";
  const shared = isStream ? streams[own] : stdio;
  if (typeof shared !== "object") return { stream: shared };
  if ("file" in shared) {
    const file = child.files.share(parent.files, shared.file);
    return { stream: file === undefined ? "ignore" : { file } };
  }
  const endpoint = (isStream ? parent.main : parent).channels.get(shared.channel);
  return { stream: endpoint ? { channel: child.channels.add(endpoint) } : "ignore" };
}

export function spawnChild(parent: Process, call: Syscall<"spawn">): SyscallResult<"spawn"> {
  const { host, files } = parent;
  const folder = files.execute({ name: "stat", path: call.cwd }) as SyscallResult<"stat">;
  if (folder instanceof Errno) return folder;
  if ((folder.mode & S_IFMT) !== S_IFDIR) return new Errno("ENOTDIR");
  if (host.processes.length >= MAX_LIVING_PROCESSES) return new Errno("EAGAIN");

  const news = new Endpoint("other");
  const child: Process = host.spawn(
    {
      argv: call.argv,
      cwd: files.execute({ name: "realpath", path: call.cwd }) as string,
      seed: `${parent.seed}/${parent.children++}`,
      boot: parent.boot,
      env: { ...call.env },
      parent: parent.main,
      detached: call.detached,
      onEnd: (ending) => {
        news.push(exitEvent(ending));
        // Until its parent has heard, it is a zombie, and nobody else can have its pid.
        if (news.last) setMember(news, "onClose", () => host.freePid(child.pid));
        else host.freePid(child.pid);
      },
    },
    parent.main.reusesPids ? host.freedPids.at(-1) : undefined,
  );
  if (call.replaces) parent.successor = child;
  child.files.umask = files.umask;
  const connections = call.stdio.map((stdio, fd) => connect(parent, child, stdio, fd));
  child.streams = connections.map(({ stream }) => stream);
  child.inherited = {
    channels: child.streams.map((stream) =>
      typeof stream === "object" && "channel" in stream ? stream.channel : undefined,
    ),
    files: child.streams.map((stream) => (typeof stream === "object" && "file" in stream ? stream.file : undefined)),
    ipc: call.stdio.includes("ipc") ? call.stdio.indexOf("ipc") : undefined,
    execArgv: call.execArgv,
  };
  child.post((program) => program.runMain());
  child.endWhenDrained();
  host.sim.events.emit("started", child, undefined);
  return { pid: child.pid, channel: parent.channels.add(news), pipes: connections.map(({ pipe }) => pipe) };
}
