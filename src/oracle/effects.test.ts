// Doubtful commands against a checker that lists every subset of them that may count.
import { RandomSource } from "../types/random";
import { CUT, FAILED, Recorder, returned } from "./testing/recorder";
import type { Model } from "./testing/recorder";

const HISTORIES = 600;
const EVENTS = 10;
const MAX_WRITES = 5;

const LOG: Model = {
  initial: () => [],
  commands: { append: { model: (log, { id }) => void log.push(id) } },
  observe: { model: (log) => log },
  survives: { kill: "durable", powerLoss: "durable", ioError: "durable" },
};

/** Write number n is bit n of a mask. */
class Subsets {
  writes = 0;
  masks = [0];
  private failed = 0;
  private cut = 0;

  write(how: "acknowledged" | "failed" | "cut") {
    const bit = 1 << this.writes++;
    this.masks = this.masks.flatMap((mask) => (how === "acknowledged" ? [mask | bit] : [mask, mask | bit]));
    if (how !== "acknowledged") this[how] |= bit;
  }

  restart() {
    this.allow((before, after) => ((before ^ after) & ~this.failed) === 0);
  }

  powerLoss() {
    this.allow((before, after) => ((before ^ after) & ~this.failed & ~(this.cut & before)) === 0);
    this.failed = this.cut = 0;
  }

  private allow(may: (before: number, after: number) => boolean) {
    const all = Array.from({ length: 1 << this.writes }, (_, mask) => mask);
    this.masks = all.filter((after) => this.masks.some((before) => may(before, after)));
  }
}

const idsOf = (mask: number) => Array.from({ length: MAX_WRITES }, (_, id) => id).filter((id) => mask & (1 << id));
const sorted = (logs: unknown[]) => logs.map(String).sort().join(" | ");

test("after any mix of failed writes, cut writes, restarts and power losses, the possible states are the contract's", () => {
  let ambiguous = 0;
  for (let seed = 0; seed < HISTORIES; seed++) {
    const random = RandomSource.seeded(seed);
    const [recorder, subsets] = [new Recorder(LOG), new Subsets()];
    const told: string[] = [];
    for (let event = 0; event < EVENTS; event++) {
      const writes = subsets.writes < MAX_WRITES ? (["acknowledged", "failed", "cut"] as const) : [];
      const what = random.pick([...writes, "observe", "observe", "restart", "powerLoss"] as const);
      if (what === "acknowledged" || what === "failed" || what === "cut") {
        recorder.run("append", { id: subsets.writes }, { acknowledged: returned(), failed: FAILED, cut: CUT }[what]);
        subsets.write(what);
      }
      if (what === "observe") recorder.observe(idsOf((subsets.masks = [random.pick(subsets.masks)])[0]!));
      if (what === "restart" || what === "cut") {
        recorder.exit(what === "cut" ? "kill" : "close");
        subsets.restart();
      }
      if (what === "powerLoss") {
        recorder.powerLoss();
        subsets.powerLoss();
      }
      told.push(what === "observe" ? `observe [${idsOf(subsets.masks[0]!)}]` : what);
      const [got, wanted] = [sorted(recorder.states), sorted(subsets.masks.map(idsOf))];
      if (got !== wanted || recorder.failure) throw new Error(`After ${told.join(", ")}: ${got}, not ${wanted}`);
      if (subsets.masks.length > 2) ambiguous += 1;
    }
  }
  expect(ambiguous).toBeGreaterThan(HISTORIES);
});
