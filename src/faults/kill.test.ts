import { kill } from "./kill";
import { open, strike, write } from "./testing/strike";

const twoWrites = (kernel: any) => {
  const fd = open(kernel, "f");
  write(kernel, fd, 100);
  write(kernel, fd, 10_000);
};
const at = { syscall: "write", nth: 2 } as const;

test("the calls before it keep their effect, and its own has none", () => {
  const { sizeOf, process, events } = strike([{ kind: "kill", at }], twoWrites);
  expect([sizeOf("f"), process.alive]).toEqual([100, false]);
  expect(events).toMatchObject([
    { family: "kill", effect: "crash", site: { call: "write" }, story: { detail: "before" } },
  ]);
});

test("a write stops at a page boundary of the file", () => {
  const { sizeOf, events } = strike([{ kind: "kill", at, pages: 2 }], twoWrites);
  expect([sizeOf("f"), events[0]?.story?.detail]).toEqual([8192, "8092 B into"]);
});

test("one whose call never comes strikes at the end", () => {
  const { sizeOf, struck } = strike([{ kind: "kill", at: { syscall: "rename", nth: 1 } }], twoWrites);
  expect([sizeOf("f"), struck]).toEqual([10_100, [{ kind: "kill", at: "end" }]]);
});

test("a sweep tries each page boundary of a write", () => {
  expect(kill.sweep!.atCall!(strike([], twoWrites).calls.at(-1)!).map(({ pages }: any) => pages)).toEqual([
    undefined,
    1,
    2,
  ]);
});
