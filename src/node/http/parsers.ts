/**
 * Lends Node's native HTTP parsers to processes. The garbage collector never frees one, and each holds its socket, and
 * so its whole process. A killed process gives nothing back: a later process closes its parsers.
 */
import type { IncomingMessage } from "node:http";
import type { FuelCounter } from "../../sim/kernel";
import { hostModule } from "../host-modules";
import { memoize } from "../lazy";
import type { Scope } from "../scope";

/** Each spare one still holds the last process that used it. */
const MAX_SPARE_PARSERS = 16;

export interface Parser {
  [callback: number]: (() => void) | null;
  onIncoming(message: IncomingMessage, keepAlive: boolean): number;
  close(): void;
}

interface HttpCommon {
  parsers: { ctor(): Parser };
  HTTPParser: { kOnMessageBegin: number };
}

export const httpCommon = memoize(() => hostModule<HttpCommon>("_http_common"));

/** Node has reset these. One that was left in the middle of a message never comes here. */
const spare: Parser[] = [];
/** With the fuel counter of the process that has each. */
let lent = new Map<Parser, FuelCounter>();

function closeAbandoned(): void {
  const all = lent;
  // A new map, for the reason that layered-map.ts gives.
  lent = new Map();
  for (const [parser, fuelCounter] of all) {
    if (fuelCounter.fuel >= 0) {
      lent.set(parser, fuelCounter);
      continue;
    }
    parser.close();
    // The sockets of earlier runs still point to it, so whatever held one run would hold a chain of them.
    for (const key of Reflect.ownKeys(parser)) Reflect.deleteProperty(parser, key);
  }
}

export function lendParsers({ kernel, realm }: Scope): void {
  const { parsers } = httpCommon();
  let sweptBy: FuelCounter | undefined;
  realm.localize(parsers, "alloc", () => {
    // A dead process may still be unwinding through one of its parsers.
    if (kernel.fuelCounter.fuel < 0) kernel.fuelCounter.stop();
    if (sweptBy !== kernel.fuelCounter) closeAbandoned();
    sweptBy = kernel.fuelCounter;
    const parser = spare.pop() ?? parsers.ctor();
    lent.set(parser, kernel.fuelCounter);
    return parser;
  });
  realm.localize(parsers, "free", (parser: Parser) => {
    // It cannot be closed here, where it may be running. One too many is left to be closed with its process.
    if (spare.length < MAX_SPARE_PARSERS && kernel.fuelCounter.fuel >= 0 && lent.delete(parser)) spare.push(parser);
    return true;
  });
}
