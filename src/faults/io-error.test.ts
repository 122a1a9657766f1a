import type { Fault } from "../types/plan";
import { open, strike, write } from "./testing/strike";

const at = { syscall: "write", nth: 2 } as const;

function fourWrites(fault: Fault, shielded = false) {
  const results: unknown[] = [];
  const script = (kernel: any) => {
    const fd = open(kernel, "f");
    for (let n = 0; n < 4; n++) results.push(write(kernel, fd, 10));
  };
  const run = strike([fault], script, shielded);
  return { ...run, results: results.map((result: any) => result.code ?? result) };
}

test("one call fails and changes nothing", () => {
  const { results, sizeOf } = fourWrites({ kind: "ioError", at, code: "EIO" });
  expect([results, sizeOf("f")]).toEqual([[10, "EIO", 10, 10], 30]);
});

test("a full disk cuts a write short, then refuses, and counts as one fault", () => {
  const { results, events } = fourWrites({ kind: "diskFull", at, room: 4, shortages: 2 });
  expect(results).toEqual([10, 4, "ENOSPC", 10]);
  expect(events.map(({ effect, site }) => [effect, site?.call])).toEqual([
    ["error", "write"],
    ["error", undefined],
  ]);
});

test("a disk with room enough is no fault", () => {
  expect(fourWrites({ kind: "diskFull", at, room: 30, shortages: 1 })).toMatchObject({ events: [], struck: undefined });
});

test("a shielded step gets no error", () => {
  expect(fourWrites({ kind: "ioError", at, code: "EIO" }, true).results).toEqual([10, 10, 10, 10]);
});
