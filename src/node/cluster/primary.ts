/** `node:cluster` in a primary. Its workers are ordinary children. The machine hands out their connections, and not the primary. */
import type { ChildProcess, ForkOptions } from "node:child_process";
import { EventEmitter } from "node:events";
import { restorable } from "../../heap/recording";
import { CLUSTER_ID_VARIABLE } from "../../types/machine";
import type { Callback } from "../callback";
import { createNextTick } from "../microtasks";
import type { Scope } from "../scope";
import { ClusterWorker, notify, onNotice, type Peer } from "./worker";

const [SCHED_NONE, SCHED_RR] = [1, 2];

type Settings = ForkOptions & { exec?: string; args?: string[] };

export function createPrimary(scope: Scope): EventEmitter {
  const nextTick = scope.get(createNextTick);
  const state = restorable({ forks: 0, whenEmpty: [] as Callback[] });

  class Worker extends ClusterWorker<ChildProcess & Peer> {
    disconnect(): this {
      this.exitedAfterDisconnect = true;
      notify(this.process, { act: "disconnect" });
      remove(this);
      return this;
    }

    destroy(signal?: NodeJS.Signals): void {
      this.process.kill(signal || "SIGTERM");
    }
  }

  function remove({ id }: Worker): void {
    delete cluster.workers[id];
    if (Object.keys(cluster.workers).length === 0) for (const done of state.whenEmpty.splice(0)) done();
  }

  function announce(worker: Worker, event: string, newState: string, ...args: unknown[]): void {
    worker.state = newState;
    worker.emit(event, ...args);
    cluster.emit(event, worker, ...args);
  }

  function setupPrimary(options?: Settings): void {
    const { argv, execArgv } = scope.builtin("process") as NodeJS.Process;
    cluster.settings = { args: argv.slice(2), exec: argv[1], execArgv, silent: false, ...cluster.settings, ...options };
    nextTick((settings) => cluster.emit("setup", settings), cluster.settings);
  }

  function fork(added?: object): Worker {
    setupPrimary();
    const id = ++state.forks;
    const { exec, args, ...options } = cluster.settings;
    const env = { ...(scope.builtin("process") as NodeJS.Process).env, ...added, [CLUSTER_ID_VARIABLE]: `${id}` };
    const children = scope.builtin("child_process") as typeof import("node:child_process");
    const child = children.fork(exec as string, args, { ...options, env }) as ChildProcess & Peer;
    const worker = new Worker({ id, process: child });
    worker.on("message", (message, handle) => cluster.emit("message", worker, message, handle));
    child.once("exit", (code, signal) => {
      if (!worker.isConnected()) remove(worker);
      worker.exitedAfterDisconnect ??= false;
      announce(worker, "exit", "dead", code, signal);
    });
    child.once("disconnect", () => {
      if (worker.isDead()) remove(worker);
      worker.exitedAfterDisconnect ??= false;
      announce(worker, "disconnect", "disconnected");
    });
    onNotice(child, (notice) => {
      if (notice.act === "online") announce(worker, "online", "online");
      else if (notice.act !== "listening") worker.exitedAfterDisconnect = true;
      else {
        const { addressType, address, port } = notice;
        announce(worker, "listening", "listening", { addressType, address, port, fd: undefined });
      }
    });
    nextTick(() => cluster.emit("fork", worker));
    return (cluster.workers[id] = worker);
  }

  function disconnect(done?: unknown): void {
    const workers = Object.values(cluster.workers);
    for (const worker of workers) if (worker.isConnected()) worker.disconnect();
    if (typeof done !== "function") return;
    // Node waits until its list of workers is next found empty, which is when one of them ends.
    if (workers.length === 0) nextTick(done as Callback);
    else state.whenEmpty.push(done as Callback);
  }

  const cluster = Object.assign(new EventEmitter(), {
    isWorker: false,
    isMaster: true,
    isPrimary: true,
    Worker,
    workers: {} as Record<string, Worker>,
    settings: {} as Settings,
    SCHED_NONE,
    SCHED_RR,
    schedulingPolicy: SCHED_RR,
    setupPrimary,
    setupMaster: setupPrimary,
    fork,
    disconnect,
  });
  return restorable(cluster);
}
