/** One text that holds all the mutants of a file, so that it is compiled once. A global function says which is on. */
import { edited } from "../edits";
import type { Edit } from "../edits";
import type { SwitchSite } from "./sites";

/** Takes a mutant's number. Each call also shows that the mutant was reached. */
export const IS_ON = "__powercutMutantIsOn";
/** Gives its argument back. A bare parenthesis could continue the line above, in code without semicolons. */
export const SAME = "__powercutSame";

export interface NumberedMutant {
  number: number;
  edits: readonly Edit[];
  sites: readonly SwitchSite[];
}

interface SwitchPoint {
  site: SwitchSite;
  mutants: NumberedMutant[];
}

function switchPointsOf(mutants: readonly NumberedMutant[]): SwitchPoint[] {
  const points = new Map<string, SwitchPoint>();
  for (const mutant of mutants) {
    for (const site of mutant.sites) {
      const key = `${site.kind} ${site.start} ${site.end}`;
      const point = points.get(key) ?? { site, mutants: [] };
      points.set(key, point);
      point.mutants.push(mutant);
    }
  }
  const depth = ({ kind }: SwitchSite): number => (kind === "statement" ? 0 : 1);
  return [...points.values()].sort(
    ({ site: a }, { site: b }) => a.start - b.start || b.end - a.end || depth(a) - depth(b),
  );
}

/** The text to put before the original, and after it. */
function switchAt({ site, mutants }: SwitchPoint, source: string): [string, string] {
  const branches = (branch: (test: string, code: string) => string): string =>
    mutants.map(({ number, edits }) => branch(`${IS_ON}(${number})`, edited(source, edits, site))).join("");
  return site.kind === "statement"
    ? [`{${site.before}${branches((test, code) => `if(${test}){${code}}else `)}{`, "}}"]
    : [
        ` ${SAME}(${branches((test, code) => `${test}?(${site.before}${code}${site.after}):`)}(${site.before}`,
        `${site.after}))`,
      ];
}

export function withSwitches(source: string, mutants: readonly NumberedMutant[]): string {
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
  for (const point of switchPointsOf(mutants)) {
    const [before, after] = switchAt(point, source);
    closeUpTo(point.site.start);
    text += before;
    open.push({ end: point.site.end, text: after });
  }
  closeUpTo(source.length);
  return text;
}
