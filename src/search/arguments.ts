/** Generates and shrinks the arguments of commands. Every use of fast-check's internals is here, or in `large-values.ts`. */
import { Random } from "fast-check";
import type { Arbitrary, Value } from "fast-check";
import { same } from "../oracle/compare";
import { NotPlainData, copyPlain, put } from "../oracle/copy";
import { describeThrown, showError } from "../oracle/show";
import type { LoadedSpec } from "../runner/loaded-spec";
import type { Args, CommandDefinition } from "../spec/definition";
import { UsageError } from "../types/errors";
import { RandomSource } from "../types/random";
import { boundedListsIn } from "./large-values";
import type { BoundedList, LargeValues } from "./large-values";

interface Slot {
  key: string;
  arbitrary: Arbitrary<unknown>;
  /** Its name in messages. */
  what: string;
  lists: readonly BoundedList[];
}

/** What fast-check needs to shrink one argument: `.map` and `.chain` keep their source in the context. */
export interface Drawn extends Slot {
  value: Value<unknown>;
}

const MAX_SHRINKS_TRIED = 60;
const PURITY_DRAWS = 8;

export class Arguments {
  /** Whether what is drawn from now on can be shrunk. Remembering how costs more than drawing it. */
  shrinkable = false;
  private readonly draws = new WeakMap<Args, readonly Drawn[]>();
  private readonly slots = new Map<string, readonly Slot[]>();

  constructor(private readonly loadedSpec: LoadedSpec) {}

  /** With a `bias` of n, one value in n is a small or an extreme one. `large` may make strings and arrays long. */
  drawing(
    source: RandomSource,
    bias: number | undefined,
    large?: LargeValues,
  ): (name: string, command: CommandDefinition) => Args {
    const random = new Random(source);
    return (name, command) =>
      this.assemble(
        this.slotsOf(name, command).map(({ key, arbitrary, what, lists }) => {
          const generate = (): Value<unknown> =>
            large?.generate(lists, () => arbitrary.generate(random, undefined)) ?? arbitrary.generate(random, bias);
          return { key, arbitrary, what, lists, value: this.ask(what, generate) };
        }),
      );
  }

  /** Whether an argument of the command may be longer than fast-check would make it. */
  canBeLarge(name: string, command: CommandDefinition): boolean {
    return this.slotsOf(name, command).some(({ lists }) => lists.length > 0);
  }

  /** An arbitrary that keeps a counter gives each worker other plans, and none that can be drawn again to shrink it. */
  requirePurity(commands: Readonly<Record<string, CommandDefinition>>): void {
    for (const [name, command] of Object.entries(commands)) {
      const [first, second] = [0, 1].map(() => {
        const draw = this.drawing(RandomSource.seeded(0), undefined);
        return Array.from({ length: PURITY_DRAWS }, () => draw(name, command));
      }) as [Args[], Args[]];
      const key = Object.keys(command.args ?? {}).find((each) =>
        first.some((args, at) => !same(args[each], second[at]?.[each])),
      );
      if (key === undefined) continue;
      throw new UsageError(
        `commands.${name}.args.${key} gives other values for the same seed`,
        "Keep no counter or other state in an arbitrary. For a fresh id, use pick, or draw fc.uuid().",
        this.loadedSpec.source.file,
      );
    }
  }

  drawnFor(args: Args, key: string): Drawn | undefined {
    return this.draws.get(args)?.find((drawn) => drawn.key === key);
  }

  *simpler({ arbitrary, value, what }: Drawn): Generator<Value<unknown>> {
    const candidates = this.ask(what, () => arbitrary.shrink(value.value_, value.context))[Symbol.iterator]();
    for (let tried = 0; tried < MAX_SHRINKS_TRIED; tried++) {
      const next = this.ask(what, () => candidates.next());
      if (next.done) return;
      yield next.value;
    }
  }

  replace(args: Args, key: string, value: Value<unknown>): Args {
    return this.assemble(
      (this.draws.get(args) ?? []).map((drawn) => (drawn.key === key ? { ...drawn, value } : drawn)),
    );
  }

  private slotsOf(name: string, { args = {} }: CommandDefinition): readonly Slot[] {
    let slots = this.slots.get(name);
    if (!slots) {
      slots = Object.entries(args).map(([key, arbitrary]) => ({
        key,
        arbitrary,
        what: `commands.${name}.args.${key}`,
        lists: boundedListsIn(arbitrary),
      }));
      this.slots.set(name, slots);
    }
    return slots;
  }

  private assemble(draws: readonly Drawn[]): Args {
    const args = {};
    for (const drawn of draws) put(args, drawn.key, this.plain(drawn));
    if (this.shrinkable) this.draws.set(args, draws);
    return args;
  }

  private plain({ value, what }: Drawn): unknown {
    try {
      return copyPlain(value.value_);
    } catch (error) {
      if (!(error instanceof NotPlainData)) throw error;
      const remedy = "Generate plain data, and build the rest from it in run and in model.";
      throw new UsageError(
        `${what} gave ${error.found}, which cannot be copied or saved`,
        remedy,
        this.loadedSpec.source.file,
      );
    }
  }

  private ask<T>(what: string, action: () => T): T {
    const answer = this.loadedSpec.judge.consult(what, action);
    if ("value" in answer) return answer.value;
    const error = describeThrown(answer.thrown);
    throw new UsageError(
      `${what} threw ${showError(error)}`,
      "Mend the arbitrary.",
      this.loadedSpec.source.placeIn(error.stack),
    );
  }
}
