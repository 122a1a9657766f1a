// core/update_queue.json: the operations still to do, and those that were set aside.
import { isTable, readOrSetAside, writeTable } from "./files";
import type { Layout, Table } from "./files";
import { faultOfGitUrl, isGitUrl } from "./sources/git-url";

/** In the order in which they are applied. */
export const OPERATION_TYPES = ["delete", "install", "update"] as const;
const MAX_TARGET_BYTES = 200;

export type Operation =
  | { type: "delete"; target: string }
  /** `source` is a git URL, or a local folder: absolute, or relative to the root. */
  | { type: "install" | "update"; target: string; source: string };

export interface Queue {
  /** Unchecked, since the file may have been written by hand. */
  operations: unknown[];
  rejected: { operation: unknown; reason: string }[];
  /** The next operation's new folder is whole and durable, and may already be in place. */
  staged?: true;
  /** It was saved without the token, so perhaps by another user of the machine. */
  anonymous?: true;
}

const faultOfQueue = ({ operations, rejected = [] }: Table): string | undefined =>
  Array.isArray(operations) && Array.isArray(rejected) ? undefined : "operations or rejected is not an array";

export function readQueue(layout: Layout): Queue {
  return { operations: [], rejected: [], ...readOrSetAside(layout.queue, faultOfQueue) };
}

export function saveQueue(layout: Layout, queue: Queue): void {
  writeTable(layout.queue, queue);
}

export function faultOfOperation(operation: unknown): string | undefined {
  if (!isTable(operation)) return "an operation must be an object";
  const { type, target, source } = operation;
  if (!OPERATION_TYPES.some((known) => known === type)) return `type must be one of ${OPERATION_TYPES.join(", ")}`;
  if (typeof target !== "string" || !/^(?!\.)[^/\\\p{Cc}\p{Cs}]+$/u.test(target))
    return "target must be the name of a folder inside extensions/, with no slash and no leading dot";
  if (Buffer.byteLength(target) > MAX_TARGET_BYTES) return `target must be at most ${MAX_TARGET_BYTES} bytes long`;
  if (type === "delete") return undefined;
  if (typeof source !== "string" || !/^[^\0]+$/.test(source))
    return "source must be the path of a local folder, or a git URL";
  return isGitUrl(source) ? faultOfGitUrl(source) : undefined;
}
