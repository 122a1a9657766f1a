import fc from "fast-check";
import { DATA_DIR, PAGE_BYTES as PAGE } from "../../types/machine";
import { O_RDWR } from "./linux";
import { keepAll, loseAll, Rig } from "./testing/rig";

/** One letter for each page: `h` if a full disk can stop a write to its first byte, and otherwise `a`. */
function layout({ table }: Pick<Rig, "table">): string {
  const fd = table.execute({ name: "open", path: "f", flags: O_RDWR, mode: 0 }) as number;
  const { size } = table.execute({ name: "fstat", fd }) as { size: number };
  return Array.from({ length: Math.ceil(size / PAGE) }, (_, page) =>
    table.grows({ name: "write", fd, data: Buffer.from("x"), position: page * PAGE }) ? "h" : "a",
  ).join("");
}

let rig: Rig;

beforeEach(() => {
  rig = new Rig();
  rig.given({ f: "text" });
  rig.truncate("f", 3 * PAGE);
  rig.sync("f");
});

it("a truncation and a write past the end leave holes, and one byte fills a page", () => {
  expect(layout(rig)).toBe("ahh");
  rig.overwrite("f", "x", 4 * PAGE + 1);
  rig.overwrite("f", "\0", 2 * PAGE - 1);
  expect([layout(rig), rig.stat("f").blocks]).toEqual(["aahha", 24]);
  rig.truncate("f", PAGE);
  rig.truncate("f", 2 * PAGE);
  expect(layout(rig)).toBe("ah");
});

it("a full disk stops a write at the first hole that it has no room for", () => {
  const fd = rig.open("f");
  rig.disk.room = 10;
  expect(rig.write(fd, "x".repeat(3 * PAGE), 0)).toBe(PAGE + 10);
  expect(rig.write(fd, "x".repeat(3 * PAGE), 0)).toBe(2 * PAGE);
  expect(() => rig.write(fd, "x", 2 * PAGE)).toThrow("ENOSPC");
  expect(rig.disk.shortages).toBe(3);
});

it("a preallocated disk needs no room for a hole or a link", () => {
  rig.disk.room = 0;
  rig.disk.preallocated = true;
  expect(rig.write(rig.open("f"), "x".repeat(4 * PAGE), 0)).toBe(3 * PAGE);
  expect(rig.code({ name: "link", path: "f", to: "g" })).toBe("ok");
});

it("a fork has the holes of its original, and fills its own", () => {
  const original = new Rig(rig.disk);
  const table = original.disk.fork(() => 0, false).openTable(DATA_DIR);
  const fd = table.execute({ name: "open", path: "f", flags: O_RDWR, mode: 0 }) as number;
  table.execute({ name: "write", fd, data: Buffer.from("x"), position: PAGE });
  expect([layout({ table }), layout(original)]).toEqual(["aah", "ahh"]);
});

it.each([
  ["a write", (each: Rig) => each.overwrite("f", "x", PAGE), "aah"],
  ["a truncation", (each: Rig) => each.truncate("f", PAGE + 1), "ah"],
  ["a rewrite", (each: Rig) => each.put("f", "x".repeat(2 * PAGE)), "aa"],
])("a power loss that undoes %s brings the holes back", (_, change, kept) => {
  const other = new Rig(rig.disk);
  for (const each of [rig, other]) change(each);
  rig.powerLoss(keepAll);
  other.powerLoss(loseAll);
  expect([layout(rig), layout(other)]).toEqual([kept, "ahh"]);
});

it("a page of an append that a power loss took is a hole", () => {
  rig.append("f", "x".repeat(2 * PAGE));
  rig.powerLoss(keepAll, loseAll);
  expect(layout(rig)).toBe("ahhhh");
});

it("in any crash image, no page that holds data is a hole", () => {
  const edit = fc.record({
    kind: fc.constantFrom("write", "append", "truncate", "sync"),
    at: fc.nat(5 * PAGE),
    length: fc.integer({ min: 1, max: 2 * PAGE }),
  });
  const numbers = fc.array(fc.nat(), { minLength: 20, maxLength: 20 });
  const property = fc.property(fc.array(edit, { maxLength: 8 }), numbers, (edits, answers) => {
    const disk = new Rig();
    disk.given({ f: "text" });
    for (const { kind, at, length } of edits) {
      if (kind === "sync") disk.sync("f");
      else if (kind === "truncate") disk.truncate("f", at);
      else if (kind === "append") disk.append("f", "x".repeat(length));
      else disk.overwrite("f", "x".repeat(length), at);
    }
    let next = 0;
    disk.powerLoss((count) => answers[next++ % answers.length]! % count);
    const [text, pages] = [disk.read("f"), layout(disk)];
    const hasData = (page: number) => /[^\0]/.test(text.slice(page * PAGE, (page + 1) * PAGE));
    expect([...pages].filter((letter, page) => letter === "h" && hasData(page))).toEqual([]);
    expect(disk.stat("f").blocks).toBe(8 * pages.replaceAll("h", "").length);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
