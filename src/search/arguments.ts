/** Generates and shrinks the arguments of commands. Every use of fast-check's internals is here. */
import { Random } from "fast-check";
import type { Arbitrary, Value } from "fast-check";
import { NotPlainData, copyPlain } from "../oracle/copy";
import { describeThrown, showError } from "../oracle/show";
import type { Subject } from "../runner/subject";
import type { Args, CommandDefinition } from "../spec/definition";
import { UsageError } from "../types/errors";
import type { Dice } from "../types/random";

/** What fast-check needs to shrink one argument: `.map` and `.chain` keep their source in the context. */
export interface Drawn {
  arbitrary: Arbitrary<unknown>;
  value: Value<unknown>;
  what: string;
}

const MAX_SHRINKS_TRIED = 60;

export class Arguments {
  private readonly origins = new WeakMap<Args, Readonly<Record<string, Drawn>>>();

  constructor(private readonly subject: Subject) {}

  /** With a `bias` of n, one value in n is a small or an extreme one. */
  drawing(dice: Dice, bias: number | undefined): (name: string, command: CommandDefinition) => Args {
    const random = new Random(dice);
    return (name, { args = {} }) =>
      this.assemble(
        Object.entries(args).map(([key, arbitrary]) => {
          const what = `commands.${name}.args.${key}`;
          return [key, { arbitrary, what, value: this.ask(what, () => arbitrary.generate(random, bias)) }];
        }),
      );
  }

  originOf(args: Args, key: string): Drawn | undefined {
    return this.origins.get(args)?.[key];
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
    const origins = Object.entries(this.origins.get(args) ?? {});
    return this.assemble(origins.map(([name, drawn]) => [name, name === key ? { ...drawn, value } : drawn]));
  }

  private assemble(origins: [string, Drawn][]): Args {
    const args = Object.fromEntries(origins.map(([key, drawn]) => [key, this.plain(drawn)]));
    this.origins.set(args, Object.fromEntries(origins));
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
        this.subject.source.file,
      );
    }
  }

  private ask<T>(what: string, action: () => T): T {
    const answer = this.subject.judge.consult(what, action);
    if ("value" in answer) return answer.value;
    const error = describeThrown(answer.thrown);
    throw new UsageError(
      `${what} threw ${showError(error)}`,
      "Mend the arbitrary.",
      this.subject.source.placeIn(error.stack),
    );
  }
}
