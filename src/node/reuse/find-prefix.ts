/** Finds how much of a program can be loaded once and reused: all that it loads before the first module that cannot be. */
import type { Prefix } from "../../loader";
import type { Marks } from "../../loader/coverage-map";
import { makeCurrent } from "../../sim/pump";
import type { Routine } from "../../sim/pump";
import { Preloaded } from "./preloaded";
import type { Recipe } from "./preloaded";
import type { LoadEffects } from "./relay-kernel";

const MAX_LEVELS = 8;

export interface Found {
  recipe: Recipe;
  effects: LoadEffects;
  /** The blocks that the load runs. */
  marks: Marks;
}

interface Attempt extends Found {
  imports: number;
  obstacle: string | undefined;
  /** The modules loaded, and only their checkpoint can have failed. */
  loaded: boolean;
}

const nothing = (): void => undefined;

function* attempt(recipe: Recipe): Routine<Attempt> {
  makeCurrent(undefined);
  const [preloaded, marks] = recipe.options.loader.coverage.apart(() => new Preloaded(recipe));
  const { kernel, checkpoint, imports } = preloaded;
  // Ticks and microtasks that the load has left behind run now, and would not run for a later process.
  let unhandled = false;
  makeCurrent({ enter: nothing, leave: nothing, uncaught: () => void (unhandled = true) });
  yield;
  makeCurrent(undefined);
  const obstacle = preloaded.obstacle ?? (unhandled || !checkpoint?.isIntact ? "code that goes on running" : undefined);
  const loaded = checkpoint !== undefined && !kernel.effects.obstacle;
  return { recipe, effects: kernel.effects, marks, imports, obstacle, loaded };
}

function* probe(recipe: Omit<Recipe, "prefix">, prefix: Prefix): Routine<Attempt> {
  const first = yield* attempt({ ...recipe, prefix });
  // The first walk to meet an object of Node's takes it for the program's. The second knows better.
  return first.obstacle && first.loaded ? yield* attempt(first.recipe) : first;
}

/** `obstacle` is what ended the prefix. */
export function* findPrefix(
  recipe: Omit<Recipe, "prefix">,
): Routine<{ found: Found | undefined; obstacle: string | undefined }> {
  let obstacle: string | undefined;
  if (!recipe.main) {
    const whole = yield* probe(recipe, [1]);
    if (!(obstacle = whole.obstacle)) return { found: whole, obstacle };
  }
  let found: Found | undefined;
  for (let above = [0]; above.length <= MAX_LEVELS;) {
    const { imports, obstacle: blocked } = yield* probe(recipe, [...above, 0]);
    if (blocked || imports === 0) break;
    let [good, bad] = [0, imports + 1];
    for (let count = imports; bad - good > 1; count = (good + bad) >> 1) {
      const result = yield* probe(recipe, [...above, count]);
      if (result.obstacle) [bad, obstacle] = [count, result.obstacle];
      else [good, found] = [count, result];
    }
    if (good === imports) break;
    above = [...above, good];
  }
  return { found, obstacle };
}
