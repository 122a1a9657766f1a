/**
 * Compares a disk with what undisturbed runs leave, each file by itself.
 *
 * It begins with the plain series alone, and makes control runs only while something differs. More of them can only
 * acquit, so a file is called different only after many.
 */
import { posix } from "node:path";
import type { Routine } from "../../sim/pump";
import { NONE, isFile, likenessTo, startsWith } from "./contents";
import type { Contents } from "./contents";
import type { Files } from "./files";
import type { References, Series } from "./references";
import { VaryingNames } from "./varying-names";
import type { Named } from "./varying-names";

/** The samples at each attempt to find a fit. The last two are for code that draws random numbers. */
const ROUNDS_SAMPLES = [1, 3, 5, 12, 24];
const ROUNDS_WITHOUT_CHANCE = 3;
/** Enough to tell that no run leaves a file cut short. */
const ROUNDS_FOR_PLAIN_DAMAGE = 2;

export interface Difference extends Named {
  /** The file of the undisturbed runs, if its name varies. Otherwise `path`. */
  model: string;
  /** `contents` is the first of the `samples`. */
  allowed: { runs: number; contents: Contents; samples: readonly Contents[] }[];
}

export interface Compared {
  differences: Difference[];
  /** Files that no undisturbed run leaves, and that were not there before. */
  leftovers: string[];
}

/** The samples of one series. */
interface Expectation {
  runs: number;
  samples: readonly Files[];
  varying: VaryingNames;
  tests: Map<string, (contents: Contents) => boolean>;
}

/** It is cut short, which no time or id explains. */
export const isCutShort = ({ contents, allowed }: Difference): boolean =>
  isFile(contents) &&
  allowed.every(({ contents: { bytes } }) => contents.bytes.length < bytes.length && startsWith(bytes, contents.bytes));

/** It is of the kind that it should be, and not cut short. What it says may still be wrong. */
export const isWhole = (difference: Difference): boolean =>
  difference.contents.bytes.length > 0 &&
  difference.allowed.some(({ contents }) => contents.kind === difference.contents.kind) &&
  !isCutShort({ ...difference, allowed: difference.allowed.filter(({ contents }) => isFile(contents)) });

const hasNamesOf = (files: Files, sample: Files): boolean =>
  sample.changed.every((path) => files.has(path) || !sample.has(path));

function* eachAt(samples: readonly Files[], path: string): Routine<Contents[]> {
  const all = [];
  for (const files of samples) all.push(yield* files.at(path));
  return all;
}

export class Comparison {
  private readonly expectations = new Map<string, Expectation>();

  constructor(private readonly references: References) {}

  /** Each file may be as after any of the `series`. What `matters` denies is not worth more control runs, and is left out. */
  *of(
    files: Files,
    series: readonly Series[],
    matters: (difference: Difference) => Routine<boolean>,
  ): Routine<Compared> {
    for (let round = 1; ; round++) {
      const expectations = [];
      for (const each of series) expectations.push(yield* this.expect(each, ROUNDS_SAMPLES[round - 1] as number));
      const { differences: all, leftovers } = yield* this.against(files, expectations);
      const differences = [];
      for (const difference of all) if (round === 1 || (yield* matters(difference))) differences.push(difference);
      const rounds = differences.some(isCutShort)
        ? ROUNDS_FOR_PLAIN_DAMAGE
        : this.references.drewRandomness
          ? ROUNDS_SAMPLES.length
          : ROUNDS_WITHOUT_CHANCE;
      // Where names vary, each file is absent from some series, and one sample would allow a disk with none of them.
      if (round === 1 && !expectations.some(({ samples }) => hasNamesOf(files, samples[0] as Files))) continue;
      if (differences.length === 0 || round >= rounds) return { differences, leftovers };
    }
  }

  /** Whether a second run leaves the file as the first did, but for times and ids. */
  *isSteady(path: string): Routine<boolean> {
    return yield* this.isAsAfterOneRun(path, yield* (yield* this.references.after(2)).files.at(path));
  }

  *isAsAfterOneRun(path: string, contents: Contents): Routine<boolean> {
    return yield* this.fits(yield* this.expect({ runs: 1, spreadMs: 0 }, ROUNDS_SAMPLES[1] as number), path, contents);
  }

  *nameVaries(path: string): Routine<boolean> {
    return (yield* this.expect({ runs: 1, spreadMs: 0 }, ROUNDS_SAMPLES[1] as number)).varying.paths.has(path);
  }

  private *expect(series: Series, count: number): Routine<Expectation> {
    const key = `${JSON.stringify(series)} ${count}`;
    let expectation = this.expectations.get(key);
    if (expectation) return expectation;
    const samples = yield* this.references.samples(series, count);
    expectation = { runs: series.runs, samples, varying: yield* VaryingNames.among(samples), tests: new Map() };
    this.expectations.set(key, expectation);
    return expectation;
  }

  private *fits({ samples, tests }: Expectation, path: string, contents: Contents): Routine<boolean> {
    if (!tests.has(path))
      tests.set(path, likenessTo(yield* eachAt(samples, path), yield* this.references.start.at(path)));
    return tests.get(path)?.(contents) ?? false;
  }

  private *against(files: Files, expectations: readonly Expectation[]): Routine<Compared> {
    const { start } = this.references;
    const differences: Difference[] = [];
    const spare: Named[] = [];
    const plain = expectations.map(({ samples }) => samples[0] as Files);
    const parents = new Set(
      plain.flatMap((each) => each.changed.filter((path) => each.has(path)).map((path) => posix.dirname(path))),
    );
    for (const path of new Set([files, ...plain].flatMap(({ changed }) => changed))) {
      const contents = yield* files.at(path);
      const varies = expectations.some(({ varying }) => varying.paths.has(path));
      const isLeft = plain.some((each) => each.has(path));
      if (varies || (!isLeft && !start.has(path))) {
        if (isFile(contents)) spare.push({ path, contents });
        continue;
      }
      // A folder that should be gone, or that is there to hold files, is judged by those.
      let fits = (!isLeft && contents.kind === "folder") || (contents.kind === "none" && parents.has(path));
      for (const expectation of expectations) fits ||= yield* this.fits(expectation, path, contents);
      if (fits) continue;
      const allowed = [];
      for (const { runs, samples: disks } of expectations) {
        const samples = yield* eachAt(disks, path);
        allowed.push({ runs, contents: samples[0] as Contents, samples });
      }
      const difference = { path, model: path, contents, allowed };
      // One run would have done without it, as without the second of some numbered snapshots.
      const isExtra = !start.has(path) && !plain[0]?.has(path) && isWhole(difference);
      if (isExtra) spare.push({ path, contents });
      else differences.push(difference);
    }

    const matches = expectations.map(({ runs, varying }) => ({ runs, ...varying.match(spare) }));
    const nearest = matches.reduce((best, each) => (each.lacking.length < best.lacking.length ? each : best));
    for (const { example, nearest: found } of nearest.lacking) {
      const allowed = [{ runs: nearest.runs, contents: example.contents, samples: [example.contents] }];
      differences.push({ ...(found ?? { path: example.path, contents: NONE }), model: example.path, allowed });
    }
    const leftovers = spare.map(({ path }) => path).filter((path) => matches.every(({ used }) => !used.has(path)));
    return { differences, leftovers };
  }
}
