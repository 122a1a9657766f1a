// The planner's memory. A real planner is on another machine and outlives every crash of this one. The simulated one
// gets the same effect by syncing a note of each request before it answers.
import { fdatasyncSync, fstatSync, openSync, readFileSync, writeSync } from "node:fs";

export type Note =
  | { kind: "post"; key: string; body: string; job: string | null; final: boolean }
  | { kind: "poll"; job: string; final: boolean }
  | { kind: "discard" };

export const journalPath = (dir: string): string => `${dir}/planner.jsonl`;

export class Journal {
  private readonly descriptor: number;

  constructor(private readonly dir: string) {
    this.descriptor = openSync(journalPath(dir), "a");
  }

  /** Grows with every note, across restarts too. */
  get size(): number {
    return fstatSync(this.descriptor).size;
  }

  add(note: Note): void {
    const line = `\n${JSON.stringify(note)}\n`;
    if (writeSync(this.descriptor, line) < line.length) throw new Error("the planner's disk is full");
    fdatasyncSync(this.descriptor);
  }

  /** A torn note is left out. Its request got no answer. */
  read(): Note[] {
    const lines = readFileSync(journalPath(this.dir), "utf8").split("\n");
    return lines.filter((line) => /^\{[^\0]*\}$/.test(line)).map((line) => JSON.parse(line) as Note);
  }
}

export function latestJob(notes: readonly Note[]): string | undefined {
  return notes.flatMap((note) => (note.kind === "post" && note.job) || []).at(-1);
}

/** "A job is posted once", held against the request that the loop has saved. No fault explains a violation. */
export function violationsIn(notes: readonly Note[], saved?: { idempotencyKey: string; job: string | null }): string[] {
  const violations: string[] = [];
  let request: { key: string; body: string; polled?: string; over?: boolean } | undefined;
  for (const note of notes) {
    if (note.kind === "post" && note.key !== request?.key) {
      if (request && !request.over) violations.push("a new request was posted while another had no final answer");
      request = { key: note.key, body: note.body };
    }
    if (!request) continue;
    if (note.kind === "post" && request.polled) violations.push("a job was posted again after it had been polled");
    if (note.kind === "post" && note.body !== request.body) violations.push("one key was posted with two bodies");
    if (note.kind === "poll" && (request.polled ??= note.job) !== note.job) violations.push("two jobs were polled");
    request.over ||= note.kind === "discard" || note.final;
  }
  if (request?.polled && saved?.idempotencyKey === request.key && saved.job !== request.polled) {
    violations.push("a job was polled before its id was saved, so a restart will post it again");
  }
  return violations;
}
