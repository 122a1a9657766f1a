// A checkpoint is two lines: a header with the format's version and a SHA-256 of the second, which is JSON.
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, unlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { makeDirectoryDurably, targetOfTemporary, writeFileDurably } from "../atomic-write";
import { KernelError } from "./errors";
import { narrow, type Program } from "./isa";
import { Machine, type MachineOptions, type MachineState } from "./machine";

interface Checkpoint {
  program: Program;
  settings: MachineOptions;
  state: MachineState;
}

const FORMAT = "kernel-checkpoint 1";

function headerOf(body: string): string {
  return `${FORMAT} ${createHash("sha256").update(body).digest("hex")}`;
}

/** Saves program, options and state, atomically and durably. One process at a time may save to a file. */
export function saveCheckpoint(machine: Machine, file: string): void {
  const state = machine.state();
  // Most of scratch is usually untouched, and a new machine fills in the zeros.
  state.scratch.length = state.scratch.findLastIndex(Boolean) + 1;
  const checkpoint: Checkpoint = { program: machine.program, settings: machine.settings, state };
  const body = JSON.stringify(checkpoint, (_key, value) => (typeof value === "bigint" ? narrow(value) : value));
  const folder = dirname(file);
  makeDirectoryDurably(folder);
  // A save that was cut short leaves a temporary file as large as the checkpoint.
  for (const name of readdirSync(folder))
    if (targetOfTemporary(name) === basename(file)) unlinkSync(join(folder, name));
  writeFileDurably(file, `${headerOf(body)}\n${body}\n`);
}

/** The machine that was saved in `file`. Throws `no_checkpoint` or `bad_checkpoint`. */
export function resumeCheckpoint(file: string): Machine {
  const { program, settings, state } = readCheckpoint(file);
  const { mem, scratch, ...progress } = state;
  const machine = new Machine(program, mem, { ...settings, scratch });
  machine.seek(progress);
  return machine;
}

function readCheckpoint(file: string): Checkpoint {
  // Trimming forgives what an editor or a checkout may add: a BOM, CRLF, blank lines at the end.
  const [header, body = "", ...rest] = readText(file).trim().split(/\r?\n/);
  if (header === headerOf(body) && rest.length === 0) return JSON.parse(body);
  throw new KernelError("bad_checkpoint", `${file} is damaged, or is no ${FORMAT}: restore a copy, or start afresh`);
}

function readText(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EISDIR") throw new KernelError("bad_checkpoint", `${file} is a folder: name the checkpoint's file`);
    if (code !== "ENOENT") throw error;
    throw new KernelError("no_checkpoint", `${file} does not exist: correct the path, or start afresh`);
  }
}
