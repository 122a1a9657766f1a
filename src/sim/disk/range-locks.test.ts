import { Errno } from "../../types/syscall";
import type { RangeLock } from "../../types/syscall";
import { Disk } from "./disk";
import { O_CREAT, O_RDONLY, O_RDWR } from "./linux";
import { posix } from "./profiles/posix";

function processes() {
  const disk = new Disk({ profile: posix, now: () => 0 });
  const start = () => {
    const files = disk.openTable("/tmp");
    const open = (flags = O_RDWR | O_CREAT) => files.execute({ name: "open", path: "f", flags, mode: 0o644 }) as number;
    const fd = open();
    const lock = (type: RangeLock["type"], start: number, length: number, more = {}) => {
      const result = files.execute({ name: "fcntl", fd, lock: { type, start, length }, ...more });
      return result instanceof Errno ? result.code : (result ?? "ok");
    };
    return { files, fd, open, lock };
  };
  return [start(), start()] as const;
}

test("readers share a range, and a writer has it alone", () => {
  const [a, b] = processes();
  expect([a.lock("read", 10, 5), b.lock("read", 12, 5), b.lock("write", 14, 1)]).toEqual(["ok", "ok", "EAGAIN"]);
  expect([b.lock("write", 15, 0), a.lock("read", 2 ** 40, 1), a.lock("write", 0, 12)]).toEqual(["ok", "EAGAIN", "ok"]);
});

test("a new lock replaces a part of an old one", () => {
  const [a, b] = processes();
  a.lock("write", 0, 10);
  a.lock("unlock", 2, 2);
  a.lock("read", 6, 2);
  const inTheWay = [1, 2, 3, 4, 6, 8, 10].map((start) => b.lock("write", start, 1, { probe: true }));
  expect(inTheWay).toEqual(["write", "ok", "ok", "write", "read", "write", "ok"]);
});

test("a process loses its locks when it closes any descriptor of the file, or ends", () => {
  const [a, b] = processes();
  a.lock("write", 0, 1);
  a.files.execute({ name: "close", fd: a.open(O_RDONLY) });
  expect([b.lock("write", 0, 1), a.lock("read", 0, 1)]).toEqual(["ok", "EAGAIN"]);
  b.files.closeAll();
  expect(a.lock("read", 0, 1)).toBe("ok");
});

test("the locks of two threads exclude each other, until a plain descriptor is closed", () => {
  const [a] = processes();
  const open = { name: "open", path: "f", flags: O_RDWR, mode: 0, threadLocks: true } as const;
  const [first, second, third] = [{}, {}, {}].map((thread) => ({ fd: a.files.execute(open, thread) as number }));
  a.lock("write", 0, 1, first);
  a.files.execute({ name: "close", ...third! });
  expect(a.lock("write", 0, 1, second)).toBe("EAGAIN");
  a.files.execute({ name: "close", fd: a.fd });
  expect(a.lock("write", 0, 1, second)).toBe("ok");
});

test("a write lock needs a descriptor that is open for writing", () => {
  const [a] = processes();
  const fd = a.open(O_RDONLY);
  expect([a.lock("write", 0, 1, { fd }), a.lock("read", 0, 1, { fd })]).toEqual(["EBADF", "ok"]);
});

test("mapped memory is shared until the file is cut short", () => {
  const [a, b] = processes();
  a.files.mappedBy(a.fd)!.set(0, Uint8Array.of(7, 7, 7, 7));
  expect(b.files.mappedBy(b.fd)!.get(0)).toEqual(Uint8Array.of(7, 7, 7, 7));
  b.files.execute({ name: "ftruncate", fd: b.fd, length: 3 });
  expect(a.files.mappedBy(a.fd)!.size).toBe(0);
});
