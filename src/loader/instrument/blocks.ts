/** Counters that say which blocks of a file have run. */
import type { Node } from "acorn";
import type { Gap } from "../../types/coverage";
import { MODULE } from "./names";

/** Offsets are in the JavaScript that was parsed. */
export interface Block {
  kind: Gap["kind"];
  start: number;
  end: number;
}

export class Blocks {
  /** The first is the file itself. A block comes after those that it is in. */
  readonly list: Block[] = [];

  /** `enabled` is false for code that is made at run time, and so has no file. */
  constructor(private readonly enabled: boolean) {}

  /** The expression that counts the block which `body` makes up. An empty one is told by the node `around` it. */
  expression(kind: Block["kind"], body: readonly Node[], around: Node): string {
    if (!this.enabled) return "0";
    const id = this.list.push({ kind, start: (body[0] ?? around).start, end: (body.at(-1) ?? around).end }) - 1;
    return `${MODULE}.seen[${id}]||${MODULE}.visit(${id})`;
  }

  /** Nothing at all where it is not enabled, since a statement would become the value of an `eval`. */
  statement(kind: Block["kind"], body: readonly Node[], around: Node): string {
    return this.enabled ? `${this.expression(kind, body, around)};` : "";
  }
}
