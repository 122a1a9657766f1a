/** Turns a file's undo log into steps that can be made again, so that a crash image can be built from some of them. */
import { type Contents, NO_BYTES } from "./contents";
import type { DataChange } from "./data-journal";

/** A change that can be made again. One write may be an overwrite and then an append. */
export interface DataStep {
  readonly kind: "overwrite" | "append" | "resize";
  readonly offset: number;
  readonly data: Uint8Array;
  readonly sizeBefore: number;
  readonly failed: boolean;
  readonly durable: boolean;
}

/** Takes the changes back, and returns them as steps, oldest first. */
export function undo(image: Contents, changes: readonly DataChange[]): DataStep[] {
  const steps: DataStep[] = [];
  for (const { kind, offset, length, sizeBefore, destroyed, holes, failed, durable } of changes.toReversed()) {
    const data = image.slice(offset, offset + length);
    const inside = destroyed.length;
    if (kind === "resize") steps.push({ kind, offset, data: NO_BYTES, sizeBefore, failed, durable });
    else {
      if (inside < length) {
        steps.push({
          kind: "append",
          offset: offset + inside,
          data: data.subarray(inside),
          sizeBefore,
          failed,
          durable,
        });
      }
      if (inside > 0)
        steps.push({ kind: "overwrite", offset, data: data.subarray(0, inside), sizeBefore, failed, durable });
    }
    image.resize(sizeBefore);
    image.put(destroyed, offset);
    for (const page of holes ?? []) image.addHoles(page, page + 1);
  }
  return steps.reverse();
}

export function redo(image: Contents, step: DataStep): void {
  image.resize(step.sizeBefore);
  if (step.kind === "resize") image.resize(step.offset);
  else image.put(step.data, step.offset);
}

export function sizeAfter({ kind, offset, data, sizeBefore }: DataStep): number {
  return kind === "overwrite" ? sizeBefore : offset + data.length;
}
