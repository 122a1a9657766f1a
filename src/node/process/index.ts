/** The `process` object. Its methods are closures, because programs destructure them. */
import { EventEmitter } from "node:events";
import type { PathLike } from "node:fs";
import { builtinModules } from "node:module";
import { isBuiltin } from "../../loader/builtin-names";
import { statelessProxy } from "../../heap/recording";
import type { Inherited, Kernel } from "../../sim/kernel";
import { Errno } from "../../types/syscall";
import { CLUSTER_ID_VARIABLE, USER } from "../../types/machine";
import { setMember } from "../../types/members";
import { createSyncBinding } from "../child-process/sync";
import { Ipc } from "../child-process/ipc";
import { errorMapOf } from "../error-numbers";
import { invalidType, withCode } from "../errors";
import { refusing, refusingCopy } from "../unsupported";
import { hostModule } from "../host-modules";
import { entered, lazyProperties, own, scopeOf } from "../lazy";
import { createNextTick } from "../microtasks";
import type { Callback } from "../callback";
import type { Factory, Members, Scope } from "../scope";
import { createEnvHandler } from "../threads/shared-env";
import { ARCH, ARGV0_VARIABLE, SERIALIZATION_VARIABLE, FREE_MEMORY_BYTES, MEMORY_USAGE, RESOURCE_USAGE } from "./facts";
import { loadEnvFile } from "./env-file";
import { IGNORING_CASE } from "./env-names";
import type { ProcessObject } from "./lifecycle";
import { kill } from "./kill";
import { createDlopen, createReport } from "./native";
import { PROBES } from "./probes";
import { createStderr, createStdin, createStdout } from "./stdio";
import { emitWarning } from "./warnings";

const NS_PER_SECOND = 1e9;

const STRINGS_ONLY: ProxyHandler<Record<string, string>> = {
  set: (env, name, value) => Reflect.set(env, name, `${value}`),
  defineProperty: (env, name, { value }) => Reflect.set(env, name, `${value}`),
};

function createEnv(scope: Scope): object {
  const env = { ...scope.kernel.env };
  delete env[ARGV0_VARIABLE];
  delete env[SERIALIZATION_VARIABLE];
  delete env[CLUSTER_ID_VARIABLE];
  const traps = scope.kernel.os.environment.ignoresCase ? IGNORING_CASE : STRINGS_ONLY;
  return statelessProxy(env, Object.assign(scope.get(createEnvHandler), traps));
}

/** Node's can copy `process.env`, which here is a proxy. */
export function createStructuredClone(scope: Scope): Callback {
  return (...args) => {
    if (args[0] === scope.get(createEnv)) args[0] = { ...(args[0] as object) };
    return Reflect.apply(structuredClone, undefined, args) as unknown;
  };
}

function createHrtime(kernel: Kernel): Callback {
  function hrtime(since?: unknown): [number, number] {
    if (since !== undefined && !Array.isArray(since)) throw invalidType("time", "an instance of Array", since);
    const [sinceSeconds, sinceNs] = (since ?? [0, 0]) as [number, number];
    // It counts from the boot. The clock has whole microseconds, which a float of milliseconds holds only nearly.
    const us = Math.round(kernel.uptime() * 1000);
    const seconds = Math.floor(us / 1e6) - sinceSeconds;
    const ns = (us % 1e6) * 1000 - sinceNs;
    return ns < 0 ? [seconds - 1, ns + NS_PER_SECOND] : [seconds, ns];
  }
  return setMember(hrtime, "bigint", (): bigint => {
    const [seconds, ns] = hrtime();
    return BigInt(seconds) * BigInt(NS_PER_SECOND) + BigInt(ns);
  });
}

function chdir(kernel: Kernel, path: unknown): void {
  if (typeof path !== "string") throw invalidType("directory", "of type string", path);
  const result = kernel.call({ name: "chdir", path });
  if (!(result instanceof Errno)) return;
  const { code } = result;
  const cwd = kernel.os.paths.outward(kernel.cwd());
  const [errno, [, text] = []] = [...errorMapOf(kernel.os)].find(([, [name]]) => name === code) ?? [];
  const error = new Error(`${code}: ${text}, chdir '${cwd}' -> '${path}'`);
  throw Object.assign(error, { errno, code, syscall: "chdir", path: cwd, dest: path });
}

function umask(kernel: Kernel, mask: unknown): number {
  if (mask === undefined) return kernel.umask();
  if (typeof mask === "string" && /^[0-7]+$/.test(mask)) return kernel.umask(parseInt(mask, 8) & 0o777);
  if (typeof mask === "number") return kernel.umask(mask & 0o777);
  throw withCode(new TypeError("The argument 'mask' must be an integer or an octal string."), "ERR_INVALID_ARG_VALUE");
}

/** The names of the builtins can be listed, but their source would lead to the host's bindings. */
function listNatives(kernel: Kernel): object {
  const source = { enumerable: true, get: refusing(kernel, 'reading a source from process.binding("natives")') };
  return Object.defineProperties({}, Object.fromEntries(builtinModules.map((name) => [name, source])));
}

/** Old packages ask for a few harmless bindings as they load. */
function binding(scope: Scope, name: string): unknown {
  if (name === "uv") {
    const { getSystemErrorName, getSystemErrorMap } = scope.builtin("util") as Members;
    return { errname: getSystemErrorName, getErrorMap: getSystemErrorMap };
  }
  if (name === "natives") return listNatives(scope.kernel);
  if (name === "spawn_sync") return scope.get(createSyncBinding);
  if (name === "util") return scope.builtin("util/types");
  if (name === "http_parser") {
    const { HTTPParser, methods } = hostModule("_http_common");
    return refusingCopy(scope.kernel, 'process.binding("http_parser")', { HTTPParser, methods });
  }
  if (name !== "constants") return scope.kernel.refuse(`process.binding("${name}")`);
  const constantsOf = (module: string): unknown => (scope.builtin(module) as Members).constants;
  return { os: constantsOf("os"), fs: constantsOf("fs"), crypto: constantsOf("crypto"), zlib: constantsOf("zlib") };
}

function getBuiltinModule(scope: Scope, id: unknown): unknown {
  if (typeof id !== "string") throw invalidType("id", "of type string", id);
  return isBuiltin(id) ? scope.builtin(id.replace(/^node:/, "")) : undefined;
}

const cpuUsage = (): object => ({ user: 0, system: 0 });

/** Members that few programs use. */
const RARE: Record<string, Factory> = {
  config: () => process.config,
  features: () => ({ ...process.features }),
  release: () => ({ ...process.release }),
  allowedNodeEnvironmentFlags: () => process.allowedNodeEnvironmentFlags,
  report: createReport,
  dlopen: createDlopen,
  loadEnvFile: (scope) => (path?: PathLike) => loadEnvFile(scope, path),
  openStdin: (scope) => () => scope.get(createStdin).resume(),
  ...PROBES,
  threadCpuUsage: () => cpuUsage,
  constrainedMemory: () => () => 0,
  availableMemory: () => () => FREE_MEMORY_BYTES,
  setSourceMapsEnabled: () => () => {},
  hasUncaughtExceptionCaptureCallback: (scope) => () => scope.lifecycle.captureCallback !== null,
  setUncaughtExceptionCaptureCallback: (scope) => (callback: Callback | null) =>
    void (scope.lifecycle.captureCallback = callback),
};

/** Any function of the host's `process` that is not simulated is refused. An own member hides the refusal. */
function createPrototype(): object {
  const inherited: Record<string, Factory> = {};
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(process))) {
    // A forked host has `send` and the like; a simulated process has them only if it has a channel.
    if (typeof value !== "function" || name in EventEmitter.prototype || /^_?(send|disconnect)$/.test(name)) continue;
    inherited[name] = ({ kernel }) => refusing(kernel, `process.${name}`);
  }
  for (const [name, factory] of Object.entries(RARE)) if (name in process) inherited[name] = factory;
  return Object.create(EventEmitter.prototype, {
    ...lazyProperties(inherited),
    mainModule: {
      configurable: true,
      get(this: object): unknown {
        return scopeOf(this).modules.mainModule;
      },
      set(this: object, value: unknown): void {
        Object.defineProperty(this, "mainModule", { value, writable: true, configurable: true });
      },
    },
    [Symbol.toStringTag]: { value: "process", writable: true, configurable: true },
  }) as object;
}

const PROTOTYPE = createPrototype();
/** What differs between processes is read only when the program asks, so that modules which do not ask can be reused. */
const LAZY_MEMBERS = lazyProperties({
  pid: ({ kernel }) => kernel.pid,
  ppid: ({ kernel }) => kernel.ppid,
  argv: ({ kernel }) =>
    kernel.argv.map((word, index) => (index < 2 && word.startsWith("/") ? kernel.os.paths.outward(word) : word)),
  argv0: ({ kernel }) => (kernel.inherited ? (kernel.env[ARGV0_VARIABLE] ?? kernel.os.execPath) : "node"),
  env: createEnv,
  stdout: createStdout,
  stderr: createStderr,
  stdin: createStdin,
});
const TITLE: PropertyDescriptor = {
  enumerable: true,
  configurable: true,
  get(this: object): string {
    return scopeOf(this).kernel.title?.() ?? "node";
  },
  set(this: object, title: unknown): void {
    scopeOf(this).kernel.title?.(`${title as string}`);
  },
};
const PPID_OF_CHILD: PropertyDescriptor = { get: () => entered.scope?.kernel.ppid };
const OWN_MEMBERS = { ...LAZY_MEMBERS, title: TITLE };
const POSIX_ONLY = "getuid geteuid getgid getegid getgroups setuid seteuid setgid setegid setgroups initgroups".split(
  " ",
);
const ABSENT: PropertyDescriptor = { value: undefined, enumerable: false, writable: true, configurable: true };
const VERSIONS = { ...process.versions };

/** A child's parent can die, and it may have a channel to it. */
function linkToParent(scope: Scope, simulated: ProcessObject, { channels, ipc, execArgv }: Inherited): void {
  const { kernel } = scope;
  simulated.execArgv = [...execArgv];
  Object.defineProperty(simulated, "ppid", PPID_OF_CHILD);
  const channel = ipc === undefined ? undefined : channels[ipc];
  if (channel === undefined) return;
  new Ipc(scope, simulated, { channel, serialization: kernel.env[SERIALIZATION_VARIABLE], side: "child" });
}

export function createProcess(scope: Scope): ProcessObject {
  const { kernel, lifecycle } = scope;
  const { os } = kernel;

  // One literal, with the fields of an EventEmitter in it: adding them afterwards costs ten times as much.
  const simulated = {
    _events: Object.create(null) as object,
    _eventsCount: 0,

    version: process.version,
    versions: { ...VERSIONS },
    platform: os.platform,
    arch: ARCH,
    execArgv: [],
    execPath: os.execPath,
    domain: null,
    exitCode: undefined,
    _exiting: false,

    exit: (code?: unknown): void => lifecycle.exit(simulated, code),
    reallyExit: (code = 0) => kernel.exit(code & 0xff),
    abort: () => kernel.exit("SIGABRT"),
    kill: (pid: unknown, signal?: unknown) => kill(scope, pid, signal),
    nextTick: scope.get(createNextTick),
    emitWarning: (warning: unknown, type?: unknown, code?: unknown) => emitWarning(scope, warning, type, code),

    cwd: () => os.paths.outward(kernel.cwd()),
    chdir: (path: unknown) => chdir(kernel, path),
    umask: (mask?: unknown) => umask(kernel, mask),
    getuid: () => USER.uid,
    geteuid: () => USER.uid,
    getgid: () => USER.gid,
    getegid: () => USER.gid,
    getgroups: () => [USER.gid],

    hrtime: createHrtime(kernel),
    uptime: () => (kernel.monotonicClock() - kernel.startedAt) / 1000,
    memoryUsage: setMember(
      () => ({ ...MEMORY_USAGE }),
      "rss",
      () => MEMORY_USAGE.rss,
    ),
    cpuUsage,
    resourceUsage: () => ({ ...RESOURCE_USAGE }),

    binding: (name: string) => binding(scope, name),
    getBuiltinModule: (id: unknown) => getBuiltinModule(scope, id),
  } as unknown as ProcessObject;

  if (!os.isPosix) for (const name of POSIX_ONLY) Object.defineProperty(simulated, name, ABSENT);
  Object.setPrototypeOf(own(scope, simulated, OWN_MEMBERS), PROTOTYPE);
  if (kernel.inherited !== undefined) linkToParent(scope, simulated, kernel.inherited);
  return (lifecycle.process = simulated);
}
