/**
 * The only file that knows memfs. The disk takes from it a file's growing buffer, and the tests of a file's type.
 *
 * The constructor of memfs's `Node` is skipped: it reads the real clock and the real user, and builds an event fan-out,
 * none of which a simulated disk may have or wants to pay for. So only the members listed here are safe to use.
 */
import { Node } from "@jsonjoy.com/fs-core/lib/Node";

type SafeMembers = Pick<
  Node,
  "ino" | "mode" | "symlink" | "getSize" | "isFile" | "isDirectory" | "isSymlink" | "isCharacterDevice"
>;

function WithoutConstructor(): void {}
WithoutConstructor.prototype = Node.prototype;

const asNode = (file: MemfsFile): Node => file as unknown as Node;

/** A subclass must call `holdBytes` before any other method. */
export class MemfsFile extends (WithoutConstructor as unknown as new () => SafeMembers) {
  /** memfs calls this after each change. The disk keeps its own times, from the simulated clock. */
  protected touch(): void {}

  /** Uses `bytes` itself from now on. memfs's public `setBuffer` would copy them. */
  protected holdBytes(bytes: Buffer): void {
    asNode(this)["_setBuf"](bytes);
  }

  protected holdCopyOf(bytes: Buffer): void {
    asNode(this).setBuffer(bytes);
  }

  /** The buffer itself, not a copy, for a range inside the file. */
  protected viewBytes(start: number, end: number): Buffer {
    return asNode(this).buf.subarray(start, end);
  }

  /** Any gap before `offset` becomes zeros. */
  protected writeBytes(bytes: Buffer, offset: number): void {
    asNode(this).write(bytes, 0, bytes.length, offset);
  }

  protected setSize(size: number): void {
    asNode(this).truncate(size);
  }
}
