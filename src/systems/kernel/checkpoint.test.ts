import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { Machine, resumeCheckpoint, saveCheckpoint } from ".";

const dir = fs.mkdtempSync(path.join(os.tmpdir(), "kernel checkpoint "));
const file = path.join(dir, "machine");
afterAll(() => fs.rmSync(dir, { recursive: true }));

const FIXTURE = path.join(__dirname, "fixtures/format-1/machine.checkpoint");

test("a checkpoint of format 1 resumes, pauses and ends", () => {
  const machine = resumeCheckpoint(FIXTURE);
  expect(machine.state()).toMatchObject({ pc: 2, cycles: 2, status: "running", trace: [4294967295], mem: [7, 8] });
  expect([machine.run(), machine.run()]).toEqual(["paused", "stopped"]);
  expect(machine.state()).toMatchObject({ cycles: 4, trace: [4294967295], mem: [4294967295, 8] });
});

test("the order of a bundle's keys and a BigInt operand are kept", () => {
  saveCheckpoint(new Machine([{ flow: [["coreid", 0]], load: [["const", 0, 2n ** 64n + 5n]] }], []), file);
  const machine = resumeCheckpoint(file);
  machine.run();
  expect(machine.state().scratch[0]).toBe(5);
});

test("every cut and every flipped bit is refused, and the file is left alone", () => {
  const good = Buffer.from(fs.readFileSync(FIXTURE, "utf8").trim());
  for (let at = 0; at < good.length; at++) {
    for (const damaged of [good.subarray(0, at), good.with(at, good[at]! ^ (1 << (at % 8)))]) {
      fs.writeFileSync(file, damaged);
      expect(() => resumeCheckpoint(file)).toThrow(expect.objectContaining({ code: "bad_checkpoint" }));
      expect(fs.readFileSync(file).equals(damaged)).toBe(true);
    }
  }
});

test("a save makes its folder, and clears away what its own crashes left", () => {
  const folder = path.join(dir, "new", "saves");
  saveCheckpoint(new Machine([], []), path.join(folder, "a"));
  for (const name of ["a", "b"]) fs.writeFileSync(path.join(folder, `${name}.12-0123456789ab.tmp`), "");
  saveCheckpoint(new Machine([], []), path.join(folder, "a"));
  expect(fs.readdirSync(folder).sort()).toEqual(["a", "b.12-0123456789ab.tmp"]);
});

test("a missing checkpoint is told from a damaged one", () => {
  expect(() => resumeCheckpoint(path.join(dir, "absent"))).toThrow(expect.objectContaining({ code: "no_checkpoint" }));
});

test("a folder is refused by its name", () => {
  expect(() => resumeCheckpoint(dir)).toThrow(
    expect.objectContaining({ code: "bad_checkpoint", message: expect.stringContaining(`${dir} is a folder`) }),
  );
});

test("a checkpoint that was saved on Windows resumes", () => {
  fs.writeFileSync(file, `\ufeff${fs.readFileSync(FIXTURE, "utf8").replaceAll("\n", "\r\n")}\r\n`);
  expect(resumeCheckpoint(file).state()).toEqual(resumeCheckpoint(FIXTURE).state());
});

test.each<[string, (text: string) => string]>([
  ["of a later version", (text) => text.replace(" 1 ", " 2 ")],
  ["that was written twice", (text) => text + text],
])("a checkpoint %s is refused by its name", (_, edit) => {
  fs.writeFileSync(file, edit(fs.readFileSync(FIXTURE, "utf8")));
  expect(() => resumeCheckpoint(file)).toThrow(
    expect.objectContaining({ code: "bad_checkpoint", message: expect.stringContaining(file) }),
  );
});
