/**
 * `network`: a connection is reset at a `send`, or its bytes are late. Bytes are never lost, doubled or reordered within
 * a connection, and pipes are spared.
 */
import type { Endpoint } from "../sim/channels/endpoint";
import { toMicroseconds } from "../sim/clock";
import { isRecord, milliseconds, must, optional, shape } from "../schema/rules";
import { showDuration } from "../types/duration";
import type { CallRecord } from "../types/outcome";
import { withFault } from "../types/plan";
import type { InjectionPoint } from "../types/plan";
import type { RandomSource } from "../types/random";
import type { Guarantee, Settings } from "../types/settings";
import { dataOf } from "../types/syscall";
import { drawUpTo, shorter } from "./durations";
import type { FaultFamily, ModelDraft, PendingCall } from "./family";
import { atCall, count, flag, guarantee, ms } from "./fields";
import { pointAt } from "./points";

/** The connection breaks before the bytes have got through, or after; or after only the first `bytes` of them. */
interface Reset {
  kind: "reset";
  at: InjectionPoint;
  delivered: boolean;
  bytes?: number | undefined;
}

/** The bytes, and all behind them, are late. */
interface Delay {
  kind: "delay";
  at: InjectionPoint;
  ms: number;
}

declare module "../types/settings" {
  interface Survives {
    /** Connections are reset, and bytes are late by at most `delayMs` (default: 30 s). `true` promises "durable". */
    network?: true | Guarantee | { delayMs?: number };
  }
}

declare module "../types/plan" {
  interface FaultKinds {
    reset: Reset;
    delay: Delay;
  }
}

const DEFAULT_DELAY_MS = 30_000;

const delayBoundOf = ({ survives: { network } }: Settings): number =>
  (typeof network === "object" ? network.delayMs : undefined) ?? DEFAULT_DELAY_MS;

const sendsIn = (calls: readonly CallRecord[]): CallRecord[] => calls.filter((call) => call.socket);

function socketOf({ process, call }: PendingCall): Endpoint | undefined {
  const endpoint = call.name === "send" ? process.channels.get(call.channel) : undefined;
  return endpoint?.isSocket ? endpoint : undefined;
}

function draw(random: RandomSource, calls: readonly CallRecord[], settings: Settings): Reset | Delay | undefined {
  const sends = sendsIn(calls);
  if (sends.length === 0) return undefined;
  const send = random.pick(sends);
  const at = pointAt(send);
  const delayMs = delayBoundOf(settings);
  if (delayMs > 0 && !random.chance(0.6)) return { kind: "delay", at, ms: drawUpTo(random, settings, delayMs) };
  if (send.bytes < 2 || random.chance(0.65)) return { kind: "reset", at, delivered: random.chance(0.5) };
  return {
    kind: "reset",
    at,
    delivered: true,
    bytes: random.pick([send.bytes - 1, random.between(1, send.bytes - 1)]),
  };
}

function resetsAt(call: CallRecord): Reset[] {
  const ways = [
    { delivered: true },
    { delivered: false },
    ...(call.bytes > 1 ? [{ delivered: true, bytes: call.bytes - 1 }] : []),
  ];
  return call.socket ? ways.map((way) => ({ kind: "reset", at: pointAt(call), ...way })) : [];
}

function everyFault(random: RandomSource, calls: readonly CallRecord[], settings: Settings): (Reset | Delay)[] {
  const delayMs = delayBoundOf(settings);
  const delay = (send: CallRecord): Delay => ({
    kind: "delay",
    at: pointAt(send),
    ms: drawUpTo(random, settings, delayMs),
  });
  return sendsIn(calls).flatMap((send) => [...resetsAt(send), ...(delayMs > 0 ? [delay(send)] : [])]);
}

/** Often only a few steps send anything, and only on some of their paths. */
function addToModel(draft: ModelDraft): void {
  const { steps, random, settings } = draft;
  const sending = steps.map((step) => draft.pathsOf(step).filter((calls) => calls.some(({ socket }) => socket)));
  const position = random.weightedIndex(sending.map((paths) => Math.min(1, paths.length)));
  const [step, paths = []] = [steps[position], sending[position]];
  if (step && paths.length > 0) steps[position] = withFault(step, draw(random, random.pick(paths), settings));
}

export const network: FaultFamily = {
  name: "network",
  rank: 6,
  rule(value, path) {
    if (value === true) return;
    if (typeof value === "string") return guarantee(value, path);
    must(isRecord, "true, a guarantee or { delayMs }; leave it out for no network faults")(value, path);
    shape({ delayMs: optional(milliseconds(0)) })(value, path);
  },
  guarantee: (survives) => (typeof survives.network === "string" ? survives.network : "durable"),
  kinds: {
    reset: {
      effect: "error",
      fields: { at: atCall, delivered: flag, bytes: optional(count) },
      simplify: ({ bytes, ...whole }) => (bytes === undefined ? [] : [whole]),
      vary: (fault, calls) =>
        sendsIn(calls).map((call) => ({
          ...fault,
          at: pointAt(call),
          ...(fault.bytes !== undefined && { bytes: call.bytes - 1 }),
        })),
      alter({ delivered, bytes = Infinity }, pending) {
        const socket = socketOf(pending);
        if (!socket) return undefined;
        const data = dataOf(pending.call) as Uint8Array;
        if (delivered && bytes < data.length) {
          socket.send(data.subarray(0, bytes));
          socket.reset();
          return { result: undefined, label: "RESET", detail: `${bytes} of its ${data.length} B get through first` };
        }
        const result = delivered ? pending.execute() : undefined;
        socket.reset();
        return { result, label: "RESET", detail: delivered ? "the bytes get through first" : "the bytes are lost" };
      },
    },
    delay: {
      effect: "error",
      fields: { at: atCall, ms },
      simplify: (fault, scalesMs) => shorter(fault.ms, scalesMs).map((less) => ({ ...fault, ms: less })),
      vary: (fault, calls) => sendsIn(calls).map((call) => ({ ...fault, at: pointAt(call) })),
      delayMs: (fault) => fault.ms,
      alter(fault, pending) {
        if (!socketOf(pending)) return undefined;
        const dueUs = pending.process.sim.clock.nowUs + toMicroseconds(fault.ms);
        return { result: pending.execute({ dueUs }), label: "LATE", detail: `by ${showDuration(fault.ms)}` };
      },
    },
  },
  draw,
  everyFault,
  addToModel,
  sweep: {
    site: "socket call",
    sampled: "delays",
    atCall: resetsAt,
  },
};
