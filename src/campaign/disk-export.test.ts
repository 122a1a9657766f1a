import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { StoredEntry } from "../types/story";
import { DATA_DIR } from "../types/machine";
import { exportDisk } from "./disk-export";

const HOUR_MS = 3_600_000;
let inodes = 0;
const entry = (name: string, type: StoredEntry["type"], text = "", more: Partial<StoredEntry> = {}): StoredEntry => ({
  path: path.posix.resolve(DATA_DIR, name),
  type,
  ino: ++inodes,
  mode: 0o755,
  ageMs: 0,
  bytes: Buffer.from(text, "latin1"),
  ...more,
});

const parent = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "powercut-export-")));
const at = (name: string) => path.join(parent, "disk", name);
let notes: string[];

beforeAll(() => {
  const image = [
    entry("/home/powercut/.rc", "file", "settings"),
    entry("absolute", "symlink", `${DATA_DIR}/data`),
    entry("data", "file", "\0\xff", { ino: 1000, mode: 0o4640, ageMs: HOUR_MS }),
    entry("empty", "directory"),
    entry("far", "symlink", "../../../../home/powercut/.rc"),
    entry("lock", "symlink", "pid:12"),
    entry("socket", "socket"),
    entry("twin", "file", "\0\xff", { ino: 1000, mode: 0o4640, ageMs: HOUR_MS }),
  ];
  notes = exportDisk(image, at(""));
});
afterAll(() => fs.rmSync(parent, { recursive: true }));

test("files keep their bytes, permissions, age and hard links", () => {
  const { mode, ino, mtimeMs } = fs.statSync(at("data"));
  expect([...fs.readFileSync(at("data"))]).toEqual([0, 255]);
  expect(mode & 0o7777).toBe(0o640);
  expect(ino).toBe(fs.statSync(at("twin")).ino);
  expect(Math.round((fs.statSync(at("empty")).mtimeMs - mtimeMs) / 1000)).toBe(HOUR_MS / 1000);
});

test("links lead to the copies, and one that is only data keeps its text", () => {
  expect(fs.realpathSync(at("absolute"))).toBe(at("data"));
  expect(fs.realpathSync(at("far"))).toBe(at(".powercut-outside/home/powercut/.rc"));
  expect(fs.readlinkSync(at("lock"))).toBe("pid:12");
});

test("nothing lands beside the folder, and the notes say what is not in its place", () => {
  expect(fs.readdirSync(parent)).toEqual(["disk"]);
  expect(notes.slice(1)).toEqual([expect.stringMatching(/outside dir/), expect.stringMatching(/socket is left out/)]);
});

test.each(["", "data", "lock", "data/below"])("disk/%s is no place for a second export", (name) => {
  expect(() => exportDisk([], at(name))).toThrow(/no new or empty folder/);
});
