// Applies the update queue, while no service runs. An operation leaves the queue only when all its effects are durable,
// and each of its steps can be done again, so after a crash anywhere the next start carries on.
import { closeSync, copyFileSync, fsyncSync, lstatSync, mkdirSync, openSync, readdirSync } from "node:fs";
import { readlinkSync, realpathSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { syncDirectory } from "../atomic-write";
import { Refusal, codeOf, isMissing, log, messageOf } from "./errors";
import { PRIVATE_FOLDER, isTable, newToken, own, writeTable } from "./files";
import type { Layout } from "./files";
import { readMasterConfig } from "./master-config";
import { OPERATION_TYPES, faultOfOperation, readQueue, saveQueue } from "./queue";
import type { Operation } from "./queue";
import { checkOut } from "./sources/git";
import { isGitUrl, withoutCredentials } from "./sources/git-url";
import { installDependencies, lacksDependencies } from "./sources/npm";

const INCOMING = ".incoming";
const OUTGOING = ".outgoing";
/** Where git and npm work. They can outlive a supervisor that is killed, so no such folder is used twice. */
const WORK_PREFIX = ".work-";
/** For one extension. It is less than the bootstrap allows for a start. */
const MAX_DOWNLOAD_MS = 8 * 60 * 1000;

/** Throws for a file or a folder of the source that must not be installed. */
type Admit = (path: string) => void;
const admitAny: Admit = () => undefined;

// Not existsSync, which would take an I/O error for absence.
const exists = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;
const remove = (path: string): void => rmSync(path, { recursive: true, force: true });
const rank = (entry: unknown): number => OPERATION_TYPES.findIndex((type) => isTable(entry) && entry.type === type);

export async function applyQueue(layout: Layout, signal?: AbortSignal): Promise<void> {
  const queue = readQueue(layout);
  const ordered = queue.operations.toSorted((a, b) => rank(a) - rank(b));
  const { rejected, anonymous } = queue;
  const admit: Admit = anonymous ? requireOwnFile : admitAny;
  const saveFrom = (index: number, staged?: true): void =>
    saveQueue(layout, {
      operations: ordered.slice(index),
      rejected,
      staged,
      anonymous: index < ordered.length ? anonymous : undefined,
    });
  for (const [index, entry] of ordered.entries()) {
    const operation = entry as Operation;
    try {
      const fault = faultOfOperation(entry);
      if (fault) throw new Refusal(fault);
      if (index > 0 || !queue.staged) await stage(layout, operation, admit, signal);
    } catch (error) {
      const fate = error instanceof Refusal ? "is set aside" : "stays queued";
      log(withoutCredentials(`${JSON.stringify(entry)} ${fate}: ${messageOf(error)}`));
      // Nothing has changed yet, so a full disk or an unreadable source need not keep the services down.
      if (!(error instanceof Refusal)) break;
      rejected.push({ operation: entry, reason: error.message });
      saveFrom(index + 1);
      continue;
    }
    saveFrom(index, true);
    swap(layout, operation);
    register(layout, operation);
    saveFrom(index + 1);
  }
  clearLeftovers(layout);
}

function clearLeftovers({ extensions }: Layout): void {
  for (const name of readdirSync(extensions)) {
    if (name === INCOMING || name === OUTGOING) remove(join(extensions, name));
    else if (name.startsWith(WORK_PREFIX)) removeIfIdle(join(extensions, name));
  }
}

function removeIfIdle(folder: string): void {
  try {
    remove(folder);
  } catch (error) {
    log(`${folder} is left until the next start: ${messageOf(error)}`);
  }
}

/** Makes a whole, durable copy of the source beside the target, which it does not touch. */
async function stage(layout: Layout, operation: Operation, admit: Admit, signal?: AbortSignal): Promise<void> {
  clearLeftovers(layout);
  if (operation.type !== "delete") {
    const target = join(layout.extensions, operation.target);
    if (exists(target) !== (operation.type === "update")) {
      const remedy = operation.type === "update" ? "not installed: install it" : "already installed: update it";
      throw new Refusal(`${operation.target} is ${remedy} instead`);
    }
    await copySource(layout, operation.source, admit, signal);
  }
  syncDirectory(layout.extensions);
}

/** Fills the incoming folder with the source's files and its dependencies. The source itself is never changed. */
async function copySource(layout: Layout, source: string, admit: Admit, stopping?: AbortSignal): Promise<void> {
  const incoming = join(layout.extensions, INCOMING);
  const local = isGitUrl(source) ? undefined : sourceFolder(layout, source);
  if (local !== undefined) {
    admit(local);
    if (!lacksDependencies(local)) return copyTree(local, incoming, admit);
  }
  const work = join(layout.extensions, WORK_PREFIX + newToken());
  const late = new AbortController();
  const timer = setTimeout(
    () => late.abort(new Refusal(`it was not fetched in ${MAX_DOWNLOAD_MS} ms`)),
    MAX_DOWNLOAD_MS,
  );
  const signal = AbortSignal.any(stopping ? [stopping, late.signal] : [late.signal]);
  try {
    if (local === undefined) await checkOut(source, work, signal);
    else copyTree(local, work, admit);
    if (lacksDependencies(work)) await installDependencies(work, signal);
  } finally {
    clearTimeout(timer);
  }
  copyTree(work, incoming, admitAny);
}

function sourceFolder(layout: Layout, source: string): string {
  let folder: string;
  try {
    folder = realpathSync.native(resolve(layout.root, source));
  } catch (error) {
    if (!isMissing(error) && codeOf(error) !== "ELOOP" && codeOf(error) !== "ENAMETOOLONG") throw error;
    throw new Refusal(`the source ${source} does not exist`);
  }
  if (!statSync(folder).isDirectory()) throw new Refusal(`the source ${source} is not a folder`);
  const incoming = join(realpathSync.native(layout.extensions), INCOMING);
  if (incoming.startsWith(join(folder, sep))) throw new Refusal(`the source ${source} holds the extensions folder`);
  return folder;
}

function requireOwnFile(path: string): void {
  const { uid } = lstatSync(path);
  if (uid !== 0 && uid !== process.getuid?.())
    throw new Refusal(`${path} belongs to another user. To trust it, queue it with the token in core/token`);
}

/** The copy is private, since it may be a folder above the source that keeps other users out of that. */
function copyTree(source: string, copy: string, admit: Admit, mode = PRIVATE_FOLDER): void {
  mkdirSync(copy, mode);
  for (const entry of readdirSync(source, { withFileTypes: true })) {
    const [from, to] = [join(source, entry.name), join(copy, entry.name)];
    admit(from);
    if (entry.isDirectory()) copyTree(from, to, admit, 0o777);
    else if (entry.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
    else if (entry.isFile()) copyFileDurably(from, to);
    else throw new Refusal(`${from} is no file, folder or symbolic link`);
  }
  syncDirectory(copy);
}

function copyFileDurably(from: string, to: string): void {
  copyFileSync(from, to);
  // Windows syncs only what is open for writing. Elsewhere that would fail on a read-only file.
  const descriptor = openSync(to, process.platform === "win32" ? "r+" : "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** A folder cannot be renamed over another, so there are two renames, and the first is durable before the second. */
function swap({ extensions }: Layout, operation: Operation): void {
  const [target, incoming] = [join(extensions, operation.target), join(extensions, INCOMING)];
  const arriving = operation.type !== "delete";
  if (arriving && !exists(incoming)) return;
  if (exists(target)) {
    renameSync(target, join(extensions, OUTGOING));
    syncDirectory(extensions);
  }
  if (!arriving) return;
  renameSync(incoming, target);
  syncDirectory(extensions);
}

/** Changes only the target's entry in the config as it is now, so ports assigned since the queue was saved survive. */
function register(layout: Layout, operation: Operation): void {
  const config = readMasterConfig(layout);
  const { target } = operation;
  if (operation.type === "delete") {
    config.extensions = Object.fromEntries(Object.entries(config.extensions).filter(([name]) => name !== target));
  } else {
    const entry = { enabled: true, config: {}, ...own(config.extensions, target), source: operation.source };
    config.extensions = { ...config.extensions, [target]: entry };
  }
  writeTable(layout.masterConfig, config);
}
