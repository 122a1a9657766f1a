// Durable folders, for programs that write their files in a way of their own.
import { closeSync, existsSync, fsyncSync, mkdirSync, openSync } from "node:fs";
import { dirname, resolve } from "node:path";

/** Makes the names in a folder durable: those created, renamed and removed. Syncing a file does not. */
export function syncDirectory(path: string): void {
  // Windows cannot sync a folder.
  if (process.platform === "win32") return;
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Like `mkdir -p`, but the folder outlives a power loss. */
export function makeDirectoryDurably(path: string): void {
  const folder = resolve(path);
  const parent = dirname(folder);
  if (parent === folder) return;
  if (!existsSync(folder)) {
    makeDirectoryDurably(parent);
    mkdirSync(folder, { recursive: true });
  }
  // Also when the folder was there: whoever made it may have been killed before this line.
  syncDirectory(parent);
}
