// The scheduler's oracle: the textbook list scheduler, which compares every pair of slots and fills one cycle at a
// time. What a slot touches is not declared here. It is found by watching the interpreter run it.
import { LIMITS, SCRATCH_WORDS, boot, evaluateEngine, fail, inBundle } from "./interpreter";

interface Task {
  engine: string;
  slot: unknown;
  reads: Set<unknown>;
  writes: Set<unknown>;
}

export function watch(operation: unknown): Task {
  if (!Array.isArray(operation)) fail("bad_program");
  const [engine, slot] = operation;
  const task: Task = { engine, slot, reads: new Set(), writes: new Set() };
  const machine = boot([], [], { pause: true });
  // With every word 1 nothing divides by zero. A `select` needs a second look, to show its other side.
  for (const word of String(slot?.[0]).endsWith("select") ? [1n, 0n] : [1n]) {
    const read = (resource: unknown): bigint => (task.reads.add(resource), word);
    for (const effect of evaluateEngine({ S: read, M: () => read("memory"), machine }, engine, [slot])) {
      if (effect.to === "pc" || (effect.to === "status" && effect.status === "stopped")) fail("not_straight_line");
      task.writes.add(effect.to === "scratch" ? effect.address : effect.to);
    }
  }
  for (const resource of [...task.reads, ...task.writes]) {
    if (typeof resource === "bigint" && (resource < 0n || resource >= SCRATCH_WORDS)) fail("scratch_out_of_range");
  }
  // Nothing may cross a pause.
  task.reads.add("status");
  return task;
}

const meet = (some: Set<unknown>, others: Set<unknown>): boolean => [...some].some((one) => others.has(one));

/** The fewest cycles from a task to a later one. */
function gap(earlier: Task, later: Task): number {
  if (meet(earlier.writes, later.reads) || meet(earlier.writes, later.writes)) return 1;
  return meet(earlier.reads, later.writes) ? 0 : -Infinity;
}

export function pack(operations: readonly unknown[]): { program: Record<string, unknown[]>[]; lowerBound: number } {
  const tasks = operations.map((operation, index) => inBundle(index, () => watch(operation)));
  const gaps = tasks.map((task, i) => tasks.map((other, j) => (i < j ? gap(task, other) : -Infinity)));
  const path = tasks.map(() => 1);
  for (let i = tasks.length - 1; i >= 0; i--) path[i] = Math.max(1, ...gaps[i]!.map((cycles, j) => cycles + path[j]!));

  const program: Record<string, unknown[]>[] = [];
  const cycleOf = new Map<number, number>();
  const byPriority = [...tasks.keys()].sort((i, j) => path[j]! - path[i]! || i - j);
  while (cycleOf.size < tasks.length) {
    const bundle: Record<string, unknown[]> = {};
    for (const j of byPriority.filter((index) => !cycleOf.has(index))) {
      const { engine, slot } = tasks[j]!;
      const waits = gaps.some((row, i) => row[j]! >= 0 && (cycleOf.get(i) ?? Infinity) + row[j]! > program.length);
      if (waits || bundle[engine]?.length === LIMITS[engine]) continue;
      (bundle[engine] ??= []).push(slot);
      cycleOf.set(j, program.length);
    }
    program.push(bundle);
  }

  const busy = Object.entries(LIMITS).map(
    ([name, limit]) => tasks.filter(({ engine }) => engine === name).length / limit,
  );
  return { program, lowerBound: Math.max(...path, ...busy.map(Math.ceil)) };
}
