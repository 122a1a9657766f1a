/** The runtimes that have one prefix loaded. Each serves one process at a time, so that no two living ones share a module. */
import { isDeepStrictEqual } from "node:util";
import type { Kernel } from "../../sim/kernel";
import type { Found } from "./find-prefix";
import { Preloaded } from "./preloaded";
import type { StartFacts } from "./relay-kernel";

const MAX_RUNTIMES = 12;
/** A runtime is compared in full after each of its first uses, and ever more seldom after. */
const FULLY_AUDITED_USES = 4;
/** Loading and walking cost several fresh starts, so reuse ends if more than this share of processes spoil their runtime. */
const MAX_SPOILED_SHARE = 0.1;
const SPOILED_ALLOWANCE = 4;

export interface Holder {
  readonly kernel: Kernel;
  /** Its runtime is about to be taken from it. */
  release(): void;
}

interface Slot {
  preloaded: Preloaded;
  holder: Holder | undefined;
  uses: number;
  audited: boolean;
}

const isFree = ({ holder }: Slot): boolean => holder === undefined || holder.kernel.fuelCounter.fuel < 0;

export class RuntimeSet {
  /** A change got round the write barrier, so a process may have seen another's state. */
  leaked = false;
  private uses = 0;
  private spoiled = 0;
  private slots: Slot[] = [];
  private coverageEpoch: number | undefined;
  private readonly paths: readonly string[];
  private readonly facts: readonly (keyof StartFacts)[];

  constructor(private readonly found: Found) {
    this.paths = [...found.effects.paths].sort();
    this.facts = Object.keys(found.effects.facts) as (keyof StartFacts)[];
  }

  /** Whether a process that starts so would load the modules just as they were loaded. */
  fits(facts: StartFacts): boolean {
    const own = this.found.effects.facts;
    return this.facts.every((name) => own[name] === facts[name] || isDeepStrictEqual(own[name], facts[name]));
  }

  canServe(storesAny: (paths: readonly string[]) => boolean): boolean {
    if (this.spoiled > SPOILED_ALLOWANCE + this.uses * MAX_SPOILED_SHARE) return false;
    return (this.slots.length < MAX_RUNTIMES || this.slots.some(isFree)) && !storesAny(this.paths);
  }

  take(holder: Holder): Preloaded {
    let slot = this.slots.find(isFree);
    while (slot && !this.reclaim(slot, slot.uses <= FULLY_AUDITED_USES || (slot.uses & (slot.uses - 1)) === 0))
      slot = this.slots.find(isFree);
    slot ??= this.add();
    slot.holder = holder;
    slot.audited = false;
    slot.uses += 1;
    this.uses += 1;
    const { coverage } = this.found.recipe.options.loader;
    if (this.coverageEpoch !== coverage.epoch) coverage.add(this.found.marks);
    this.coverageEpoch = coverage.epoch;
    return slot.preloaded;
  }

  /** Compares in full each runtime that has been used since it last was. No process may be alive. */
  audit(): void {
    for (const slot of this.slots) if (!slot.audited) this.reclaim(slot, true);
  }

  private add(): Slot {
    const preloaded = new Preloaded(this.found.recipe);
    preloaded.checkpoint?.arm();
    // The same load gave a checkpoint before, so it depends on something that the relay does not know of.
    this.leaked ||= preloaded.obstacle !== undefined;
    const slot = { preloaded, holder: undefined, uses: 0, audited: true };
    this.slots = [...this.slots, slot];
    return slot;
  }

  private reclaim(slot: Slot, audits: boolean): boolean {
    const { preloaded, holder } = slot;
    holder?.release();
    slot.holder = undefined;
    const restored = holder === undefined || preloaded.restore();
    if (restored && audits && !slot.audited) this.leaked ||= !preloaded.checkpoint?.isIntact;
    slot.audited ||= audits;
    if (restored) return true;
    preloaded.checkpoint?.disarm();
    this.slots = this.slots.filter((other) => other !== slot);
    this.spoiled += 1;
    return false;
  }
}
