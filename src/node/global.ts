/**
 * The global object of a process. It inherits every name from one shared base, so it costs nothing to make, and an
 * assignment to it stays in the process. A global of the host that is not listed here is refused when it is called.
 */
import { createAbortSignal } from "./abort-signal";
import { createConsole } from "./console";
import { createMath } from "./crypto/random";
import { createWebCrypto } from "./crypto/webcrypto";
import { createDate, createFile, createIntl } from "./date";
import { refusingCopy } from "./unsupported";
import { createFetch } from "./http/fetch";
import { createWebSocket } from "./http/websocket";
import { lazyProperties, memoize, own } from "./lazy";
import { createBuffer, FinalizationRegistry, WeakRef, withoutFinalizers } from "./memory";
import { CLONE_COST, createJson, metered } from "./metering";
import { createQueueMicrotask } from "./microtasks";
import { createObserverClass, createPerformance, PERFORMANCE_CLASSES } from "./performance";
import { createProcess, createStructuredClone } from "./process";
import { CPU_COUNT } from "./process/facts";
import type { Factory, Members, Scope } from "./scope";
import { createAtomics } from "./threads/atomics";
import { createBroadcastChannel, createMessageChannel, MessagePort } from "./threads/ports";
import { guardClasses } from "./shared-classes";
import { createTimers } from "./timers";
import { createEval, createFunction, createWebAssembly } from "./vm";
import { createWebCodecs } from "./zlib";
import { NODE_MAJOR } from "./version";

const host = globalThis as Members;

/** The language's own, which are the host's. */
export const INTRINSICS =
  `AggregateError Array ArrayBuffer AsyncDisposableStack BigInt BigInt64Array BigUint64Array Boolean
  DataView DisposableStack Error EvalError Float16Array Float32Array Float64Array Infinity Int16Array Int32Array Int8Array
  Iterator Map NaN Number Object Promise Proxy RangeError ReferenceError RegExp Set SharedArrayBuffer String SuppressedError
  Symbol SyntaxError TypeError URIError Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakSet decodeURI
  decodeURIComponent encodeURI encodeURIComponent escape isFinite isNaN parseFloat parseInt undefined unescape`
    .split(/\s+/)
    .filter((name) => name in host);

/** Pure too, but Node loads them on first use. */
const WEB_APIS =
  `AbortController Blob ByteLengthQueuingStrategy CloseEvent CountQueuingStrategy Crypto CryptoKey CustomEvent
  DOMException ErrorEvent Event EventTarget FormData Headers MessageEvent ReadableByteStreamController ReadableStream
  ReadableStreamBYOBReader ReadableStreamBYOBRequest ReadableStreamDefaultController ReadableStreamDefaultReader
  SubtleCrypto TextDecoder TextDecoderStream TextEncoder TextEncoderStream TransformStream
  TransformStreamDefaultController URL URLPattern URLSearchParams WritableStream WritableStreamDefaultController
  WritableStreamDefaultWriter atob btoa`.split(/\s+/);

const SIMULATED: Record<string, Factory> = {
  AbortSignal: createAbortSignal,
  Atomics: createAtomics,
  BroadcastChannel: createBroadcastChannel,
  Buffer: createBuffer,
  CompressionStream: (scope) => scope.get(createWebCodecs).CompressionStream,
  Date: createDate,
  DecompressionStream: (scope) => scope.get(createWebCodecs).DecompressionStream,
  File: createFile,
  FinalizationRegistry: () => FinalizationRegistry,
  Function: createFunction,
  Intl: createIntl,
  JSON: createJson,
  Math: createMath,
  MessageChannel: createMessageChannel,
  MessagePort: () => MessagePort,
  ...Object.fromEntries(Object.entries(PERFORMANCE_CLASSES).map(([name, value]) => [name, () => value])),
  PerformanceObserver: createObserverClass,
  Reflect: () => Object.create(Reflect) as unknown,
  Request: withoutFinalizers("Request"),
  Response: withoutFinalizers("Response"),
  WeakRef: () => WeakRef,
  WebAssembly: createWebAssembly,
  WebSocket: createWebSocket,
  clearImmediate: (scope) => scope.get(createTimers).clearImmediate,
  clearInterval: (scope) => scope.get(createTimers).clearInterval,
  clearTimeout: (scope) => scope.get(createTimers).clearTimeout,
  console: createConsole,
  crypto: createWebCrypto,
  eval: createEval,
  fetch: createFetch,
  global: (scope) => scope.global,
  globalThis: (scope) => scope.global,
  navigator: ({ kernel }) => ({
    hardwareConcurrency: CPU_COUNT,
    language: "en-US",
    languages: ["en-US"],
    platform: kernel.os.facts.navigator,
    userAgent: `Node.js/${NODE_MAJOR}`,
  }),
  performance: createPerformance,
  process: createProcess,
  queueMicrotask: createQueueMicrotask,
  setImmediate: (scope) => scope.get(createTimers).setImmediate,
  setInterval: (scope) => scope.get(createTimers).setInterval,
  setTimeout: (scope) => scope.get(createTimers).setTimeout,
  structuredClone: (scope) => metered(scope.kernel, createStructuredClone(scope), CLONE_COST),
};

/** What `node -e`, the REPL and tools leave on the host's global, and a program would not find there. */
const isForeign = (name: string): boolean => /^(_|require$|module$|exports$|gc$)/.test(name);

const base = memoize(() => {
  const factories: Record<string, Factory> = {};
  for (const name of Object.getOwnPropertyNames(host)) {
    if (INTRINSICS.includes(name) || isForeign(name)) continue;
    if (Object.hasOwn(SIMULATED, name)) factories[name] = SIMULATED[name] as Factory;
    else if (WEB_APIS.includes(name)) factories[name] = () => host[name];
    else factories[name] = ({ kernel }) => refusingCopy(kernel, name, host[name]);
  }
  for (const [name, make] of Object.entries(factories)) {
    if (/^[A-Z]/.test(name)) factories[name] = (scope) => guardClasses(name, scope.get(make));
  }
  // Node makes `crypto` a global in some threads and not in others.
  const descriptors = lazyProperties({ ...factories, crypto: createWebCrypto }, false);
  for (const name of INTRINSICS) descriptors[name] = { value: host[name], writable: typeof host[name] === "function" };
  return Object.create(Object.prototype, { ...descriptors, [Symbol.toStringTag]: { value: "global" } }) as object;
});

/** Most programs use these, and building one changes nothing that a program can see. */
const COMMON =
  "Date JSON Math Reflect clearTimeout clearInterval console setImmediate setInterval setTimeout structuredClone".split(
    " ",
  );

/** For a global object that is to serve many processes, so that none of them has to. */
export function buildCommonGlobals(global: Members): void {
  for (const name of COMMON) void global[name];
}

export function createGlobal(scope: Scope): Members {
  return own(scope, Object.create(base()) as Members);
}
