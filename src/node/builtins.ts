/** The builtin modules of a process. One that is not listed here is unsupported: it can be imported, but not used. */
import { EventEmitter } from "node:events";
import { isBuiltin } from "node:module";
import { createAsyncHooks } from "./async-hooks";
import { createChildProcess } from "./child-process";
import { createCluster } from "./cluster";
import { createConsole } from "./console";
import { createCrypto } from "./crypto";
import { createFile } from "./date";
import { createDiagnosticsChannel } from "./diagnostics-channel";
import { createSea, createTraceEvents, inspectorModule } from "./diagnostics";
import { createDomain } from "./domain";
import { copiedModule, hostModule } from "./host-modules";
import { partlySimulated, refusingAll, unsupportedModule } from "./unsupported";
import { createFs } from "./fs";
import { createHttp } from "./http";
import { createHttp2 } from "./http/http2";
import { createHttps } from "./http/https";
import { lazyProperties, own } from "./lazy";
import { createBuffer, createV8 } from "./memory";
import { createNet } from "./net";
import { createDgram } from "./net/dgram";
import { createDns } from "./net/dns";
import { createConstants, createOs } from "./os";
import { createPath, createUrl } from "./path";
import { createPerfHooks } from "./performance";
import { createProcess } from "./process";
import type { Factory, Members, Scope } from "./scope";
import { SQLITE_BUILTINS } from "./sqlite";
import { createWorkerThreads } from "./threads";
import { createTimerPromises } from "./timer-promises";
import { createTimers } from "./timers";
import { createTls } from "./tls";
import { createTty } from "./tty";
import { createUtil } from "./util";
import { createVm } from "./vm/scripts";
import { createWebCodecs, createZlib } from "./zlib";

const copyBuffer = copiedModule("buffer");
const copyWebStreams = copiedModule("stream/web");
const LAZY_FILE = lazyProperties({ File: createFile });
const LAZY_TIMER_PROMISES = lazyProperties({ promises: createTimerPromises });

function createEvents({ realm }: Scope): unknown {
  realm.localize(EventEmitter, "defaultMaxListeners");
  realm.localize(EventEmitter, "captureRejections");
  return EventEmitter;
}

/** A module that is itself a class or a function, and so cannot be copied. */
function shared(name: string): Factory {
  return () => hostModule(name);
}

/** A module that cannot be loaded even to learn its names, because that changes the host or throws in a worker. */
function unloadable(name: string, members: readonly string[]): Factory {
  return ({ kernel }) => refusingAll(kernel, name, members);
}

/** An old name for some of the members of `whole`. */
function partOf(name: string, whole: string): Factory {
  return partlySimulated(name, [], (scope) => scope.builtin(whole) as Members);
}

const BUILTINS = new Map<string, Factory>(
  Object.entries<Factory>({
    async_hooks: createAsyncHooks,
    buffer(scope) {
      scope.get(createBuffer);
      return own(scope, copyBuffer(scope), LAZY_FILE);
    },
    child_process: createChildProcess,
    cluster: createCluster,
    console: createConsole,
    constants: createConstants,
    crypto: createCrypto,
    diagnostics_channel: createDiagnosticsChannel,
    events: createEvents,
    fs: (scope) => scope.get(createFs).fs,
    "fs/promises": (scope) => scope.get(createFs).promises,
    module: (scope) => scope.modules.moduleBuiltin,
    os: createOs,
    path: createPath,
    "path/posix": (scope) => scope.get(createPath).posix,
    "path/win32": (scope) => scope.get(createPath).win32,
    perf_hooks: createPerfHooks,
    process: createProcess,
    "stream/web": (scope) => Object.assign(copyWebStreams(scope), scope.get(createWebCodecs)),
    sys: createUtil,
    timers: (scope) => own(scope, { ...scope.get(createTimers) }, LAZY_TIMER_PROMISES),
    "timers/promises": createTimerPromises,
    tty: createTty,
    url: createUrl,
    util: createUtil,
    "util/types": copiedModule("util/types"),
    v8: createV8,
    vm: createVm,
    worker_threads: createWorkerThreads,
    zlib: createZlib,
    ...SQLITE_BUILTINS,

    dns: createDns,
    http: createHttp,
    http2: createHttp2,
    https: createHttps,
    net: createNet,
    tls: createTls,
    "dns/promises": (scope) => (scope.builtin("dns") as Members).promises,
    dgram: createDgram,
    domain: createDomain,
    repl: unloadable("repl", ["REPLServer", "Recoverable", "start"]),
    sea: createSea,
    trace_events: createTraceEvents,
    inspector: inspectorModule("inspector"),
    "inspector/promises": inspectorModule("inspector/promises"),
    _http_agent: partOf("_http_agent", "http"),
    _http_client: partOf("_http_client", "http"),
    _http_incoming: partOf("_http_incoming", "http"),
    _http_outgoing: partOf("_http_outgoing", "http"),
    _http_server: partOf("_http_server", "http"),
    _tls_wrap: partOf("_tls_wrap", "tls"),
  }),
);

for (const name of ["assert", "assert/strict", "stream"]) BUILTINS.set(name, shared(name));
for (const kind of ["duplex", "passthrough", "readable", "transform", "writable"]) {
  BUILTINS.set(`_stream_${kind}`, shared(`_stream_${kind}`));
}
for (const name of "punycode querystring readline readline/promises stream/consumers stream/promises string_decoder".split(
  " ",
)) {
  BUILTINS.set(name, copiedModule(name));
}

export function findBuiltin(name: string): Factory | undefined {
  if (!BUILTINS.has(name) && isBuiltin(`node:${name}`)) BUILTINS.set(name, unsupportedModule(name));
  return BUILTINS.get(name);
}
