/** One text that holds all the mutants of a file, so that it is compiled once. A global function says which is on. */
import { edited } from "../result";
import type { Edit } from "../result";
import type { Site } from "./sites";

/** Takes a mutant's number. Each call also shows that the mutant was reached. */
export const IS_ON = "__powercutMutantIsOn";
/** Gives its argument back. A bare parenthesis could continue the line above, in code without semicolons. */
export const SAME = "__powercutSame";

export interface Wiring {
  number: number;
  edits: readonly Edit[];
  sites: readonly Site[];
}

interface Junction {
  site: Site;
  mutants: Wiring[];
}

function junctionsOf(mutants: readonly Wiring[]): Junction[] {
  const junctions = new Map<string, Junction>();
  for (const mutant of mutants) {
    for (const site of mutant.sites) {
      const key = `${site.kind} ${site.start} ${site.end}`;
      const junction = junctions.get(key) ?? { site, mutants: [] };
      junctions.set(key, junction);
      junction.mutants.push(mutant);
    }
  }
  const depth = ({ kind }: Site): number => (kind === "statement" ? 0 : 1);
  return [...junctions.values()].sort(
    ({ site: a }, { site: b }) => a.start - b.start || b.end - a.end || depth(a) - depth(b),
  );
}

/** The text to put before the original, and after it. */
function switchAt({ site, mutants }: Junction, source: string): [string, string] {
  const branches = (branch: (test: string, code: string) => string): string =>
    mutants.map(({ number, edits }) => branch(`${IS_ON}(${number})`, edited(source, edits, site))).join("");
  return site.kind === "statement"
    ? [`{${site.before}${branches((test, code) => `if(${test}){${code}}else `)}{`, "}}"]
    : [
        ` ${SAME}(${branches((test, code) => `${test}?(${site.before}${code}${site.after}):`)}(${site.before}`,
        `${site.after}))`,
      ];
}

export function withSwitches(source: string, mutants: readonly Wiring[]): string {
  const open: { end: number; text: string }[] = [];
  let [text, from] = ["", 0];
  const copyUpTo = (offset: number): void => {
    text += source.slice(from, offset);
    from = offset;
  };
  const closeUpTo = (offset: number): void => {
    for (let last = open.at(-1); last && last.end <= offset; last = open.at(-1)) {
      copyUpTo(last.end);
      text += last.text;
      open.pop();
    }
    copyUpTo(offset);
  };
  for (const junction of junctionsOf(mutants)) {
    const [before, after] = switchAt(junction, source);
    closeUpTo(junction.site.start);
    text += before;
    open.push({ end: junction.site.end, text: after });
  }
  closeUpTo(source.length);
  return text;
}
