/** What the simulation must know of the inside of Node's own `net`. properties/sockets.test.ts holds it to each version. */
import net from "node:net";
import { getSystemErrorMap } from "node:util";
import { ensure } from "../../types/errors";
import { memoize } from "../lazy";
import type { Callback } from "../callback";

export type Keyed = Record<symbol, unknown>;

export interface HostSocket extends net.Socket {
  _handle: object | null;
  _parent: HostSocket | null;
  _host: string | null;
  _peername: object | null;
  _sockname: object | null;
  _pendingData: unknown;
  _pendingEncoding: string;
  _undestroy(): void;
  _unrefTimer(): void;
  _onTimeout(): void;
  _reset(): this;
  _writeGeneric(many: boolean, data: unknown, encoding: string, done: (error?: Error) => void): void;
}

/** A symbol that Node keeps to itself, found on an object that has it. */
export function hiddenKey(object: object, description: string): symbol {
  const key = Object.getOwnPropertySymbols(object).find((symbol) => symbol.description === description);
  ensure(key !== undefined, `Node ${process.version} keeps ${description} where earlier versions did`);
  return key as symbol;
}

export const socketKeys = memoize(() => {
  const handle = {};
  const socket = new net.Socket({ handle, manualStart: true } as net.SocketConstructorOpts);
  return {
    /** On a handle: the socket or server that it belongs to. */
    owner: hiddenKey(handle, "owner_symbol"),
    /** On a socket with the `onread` option. */
    buffer: hiddenKey(socket, "kBuffer"),
    nextBuffer: hiddenKey(socket, "kBufferGen"),
    onRead: hiddenKey(socket, "kBufferCb"),
  };
});

/** Turns the many forms of the arguments of `connect` and `listen` into one. */
export function normalizeArgs<Options>(args: unknown[]): [Options, Callback | null] {
  return (net as unknown as Record<"_normalizeArgs", Callback>)._normalizeArgs(args) as [Options, Callback | null];
}

const statuses = memoize(() => new Map([...getSystemErrorMap()].map(([status, [code]]) => [code, status])));

/** The negative number with which libuv reports `code`. */
export function statusOf(code: string): number {
  return statuses().get(code) ?? (statuses().get("UNKNOWN") as number);
}

export function socketError(code: string, syscall: string): Error {
  return Object.assign(new Error(`${syscall} ${code}`), { errno: statusOf(code), code, syscall });
}
