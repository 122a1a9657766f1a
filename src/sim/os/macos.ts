/** macOS on APFS as it is installed: names ignore case and Unicode normalization, and keep their spelling. */
import { Errno } from "../../types/syscall";
import { linux } from "./linux";
import type { OperatingSystem } from "./operating-system";

const LIBRARY = ["Application Support", "Caches", "Logs", "Preferences"];

export const macos = {
  ...linux,
  name: "macos",
  title: "macOS",
  platform: "darwin",
  facts: {
    ...linux.facts,
    type: "Darwin",
    release: "23.6.0",
    version: "Darwin Kernel Version 23.6.0",
    navigator: "MacIntel",
  },
  homeFolders: ["Library", ...LIBRARY.map((name) => `Library/${name}`)],
  hasProc: false,
  // APFS commits its metadata in whole checkpoints, and libuv's fsync is F_FULLFSYNC.
  profile: {
    name: "apfs",
    crash: {
      namesInOrder: true,
      attributesInOrder: true,
      fileSyncKeepsName: true,
      dataBeforeReplace: false,
      dataBeforeSize: true,
      syncWriteKeepsPages: true,
    },
  },
  // O_SHLOCK and O_EXLOCK.
  lockFlags: 0x30,
  foldName: (name) => name.normalize("NFD").toLowerCase().replaceAll("ς", "σ"),
  execute(_process, call, asLinux) {
    const result = asLinux(call);
    // POSIX has EPERM for the unlink of a folder. EISDIR is Linux's own.
    return call.name === "unlink" && result instanceof Errno && result.code === "EISDIR" ? new Errno("EPERM") : result;
  },
} as const satisfies OperatingSystem;
