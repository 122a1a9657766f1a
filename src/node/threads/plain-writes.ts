/** Lets a thread be interrupted as it writes to shared memory without `Atomics`, which is how updates are lost there. */
import { sharedWrites } from "../../heap/write-barrier";
import type { Callback } from "../callback";
import type { Scope } from "../scope";

/** Those that store one number. They make no assignment that the write barrier would see. */
const SETTERS: readonly (readonly [prototype: object, names: RegExp])[] = [
  [DataView.prototype, /^set/],
  [Buffer.prototype as object, /^write(?:Big)?(?:U?Int|Uint|Float|Double)/],
];

export function watchPlainWrites({ kernel, realm }: Scope): true {
  function before(view: ArrayBufferView): void {
    const { buffer } = view;
    if (!(buffer instanceof SharedArrayBuffer)) return;
    const { threads } = kernel;
    const memory = threads.idOf(buffer);
    if (memory === undefined || threads.skipsAccess()) return;
    const { byteOffset: from, byteLength, BYTES_PER_ELEMENT: bytesEach = 1 } = view as Uint8Array;
    const elements = { from, to: from + byteLength, bytesEach };
    threads.access({ memory, offset: from, size: 0, elements, operation: "assign", operands: [] });
  }
  realm.localize(sharedWrites, "before", before);
  for (const [prototype, names] of SETTERS) {
    for (const name of Object.getOwnPropertyNames(prototype).filter((key) => names.test(key))) {
      const set = Reflect.get(prototype, name) as Callback;
      realm.localize(prototype, name, function (this: ArrayBufferView, ...args: unknown[]): unknown {
        before(this);
        return set.apply(this, args);
      });
    }
  }
  return true;
}
