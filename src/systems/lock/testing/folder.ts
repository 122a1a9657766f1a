import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { SessionLock, type LockOptions } from "..";

const made: string[] = [];
afterEach(() => made.splice(0).forEach((dir) => fs.rmSync(dir, { recursive: true, force: true })));

/** A real temporary folder, and ways to tamper with its lock. */
export function lockFolder() {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "session lock "));
  made.push(dir);
  const file = path.join(dir, "session.lock");
  const owner = () => JSON.parse(fs.readFileSync(file, "utf8"));
  return {
    dir,
    file,
    owner,
    open: (name: string, options: LockOptions = {}) => SessionLock.open(dir, { name, ...options }),
    list: () => fs.readdirSync(dir).sort(),
    rewrite: (fields: object) => fs.writeFileSync(file, JSON.stringify({ ...owner(), ...fields })),
    age: (minutes: number) => {
      const date = new Date(Date.now() - minutes * 60_000);
      fs.utimesSync(file, date, date);
    },
  };
}

/** How messages name a contender of this process. */
export const here = (name: string) => `${name} (pid ${process.pid} on ${os.hostname()})`;

export const withCode = (code: string, message?: string) =>
  expect.objectContaining({ code, ...(message && { message }) });
