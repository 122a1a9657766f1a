// A list scheduler. Slots are taken in order of the longest chain that waits on them, and each goes into the first
// bundle that its hazards allow and that has room. No graph is built: for each resource it is enough to know the
// last bundles that read and wrote it.
import { KernelError, show } from "./errors";
import type { Bundle, Engine, EngineName, Slot } from "./isa";
import { RESOURCES, footprintOf, type Footprint, type Operation } from "./operations";

export interface Schedule {
  /** Takes one cycle for each bundle. */
  program: Bundle[];
  /** No packing that respects the hazards takes fewer cycles: the critical path, or the busiest engine's bundles. */
  lowerBound: number;
}

/** Packs operations into bundles. The program leaves the same scratch, memory and trace as `unpacked(operations)`. */
export function schedule(operations: readonly Operation[]): Schedule {
  if (!Array.isArray(operations)) {
    throw new KernelError("bad_program", `operations must be a list, not ${show(operations)}`);
  }
  const footprints = Array.from(operations, footprintOf);
  const chains = chainLengths(footprints);
  // A slot's chain is no shorter than that of any slot that waits on it, and the sort is stable: hazards keep their order.
  const order = [...footprints.keys()].sort((a, b) => chains[b]! - chains[a]!);

  const program: { [Name in EngineName]?: Slot[] }[] = [];
  const hazards = new Hazards({ readAfterWrite: 1, writeAfterRead: 0 });
  const vacancies = new Map<Engine, Vacancies>();
  let lowerBound = 0;
  for (const index of order) {
    const footprint = footprints[index]!;
    const { engine } = footprint;
    if (!vacancies.has(engine)) vacancies.set(engine, new Vacancies());
    const room = vacancies.get(engine)!;
    const cycle = room.firstFrom(hazards.earliest(footprint));
    hazards.record(footprint, cycle);
    const slots = ((program[cycle] ??= {})[engine.name] ??= []);
    if (slots.push(operations[index]![1]) === engine.limit) room.close(cycle);
    lowerBound = Math.max(lowerBound, chains[index]! + 1, Math.ceil(++room.taken / engine.limit));
  }
  return { program, lowerBound };
}

/** For each slot, the bundles that must follow its own: its cycle if time ran backwards and engines had no limits. */
function chainLengths(footprints: readonly Footprint[]): Int32Array {
  const chains = new Int32Array(footprints.length);
  const hazards = new Hazards({ readAfterWrite: 0, writeAfterRead: 1 });
  for (let index = footprints.length - 1; index >= 0; index--) {
    chains[index] = hazards.earliest(footprints[index]!);
    hazards.record(footprints[index]!, chains[index]!);
  }
  return chains;
}

/** For each resource, the first cycle in which the next slot may read it, and the first in which it may write it. */
class Hazards {
  private readonly readable = new Int32Array(RESOURCES);
  private readonly writable = new Int32Array(RESOURCES);

  /** The gaps are in cycles. Between two writes it is always one. */
  constructor(private readonly gaps: { readAfterWrite: number; writeAfterRead: number }) {}

  earliest({ reads, writes }: Footprint): number {
    let cycle = 0;
    for (const resource of reads) cycle = Math.max(cycle, this.readable[resource]!);
    for (const resource of writes) cycle = Math.max(cycle, this.writable[resource]!);
    return cycle;
  }

  record({ reads, writes }: Footprint, cycle: number): void {
    const { readable, writable, gaps } = this;
    for (const resource of reads) writable[resource] = Math.max(writable[resource]!, cycle + gaps.writeAfterRead);
    for (const resource of writes) {
      readable[resource] = cycle + gaps.readAfterWrite;
      writable[resource] = cycle + 1;
    }
  }
}

/** The bundles in which one engine has room. Full ones point onward, so that a search skips whole runs of them. */
class Vacancies {
  /** Slots placed so far. */
  taken = 0;
  private readonly onward = new Map<number, number>();

  firstFrom(cycle: number): number {
    const passed: number[] = [];
    let vacant = cycle;
    for (; this.onward.has(vacant); vacant = this.onward.get(vacant)!) passed.push(vacant);
    for (const full of passed) this.onward.set(full, vacant);
    return vacant;
  }

  close(cycle: number): void {
    this.onward.set(cycle, cycle + 1);
  }
}
