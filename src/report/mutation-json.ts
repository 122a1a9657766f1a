/** The JSON report of `mutate`: that of the unmutated campaign, with the mutants. No field is ever renamed or removed. */
import { inCategory, scoreOf } from "../mutation/result";
import type { Judged, Kill, MutationResult } from "../mutation/result";
import { formatJson } from "./json";
import { changeOf, patchOf } from "./mutation-diff";
import { printableJson, shortPath } from "./text";

const killToJson = ({ spec, by, kind, message }: Kill): object => ({
  spec,
  [typeof by === "number" ? "run" : "counterexample"]: by,
  kind,
  message,
});

function mutantToJson(mutant: Judged, source: string): object {
  const { id, file, location, mutator, category, status, kill, reason, reachedBy, runs, carriedOver } = mutant;
  return {
    id,
    file: shortPath(file),
    ...location.start,
    mutator,
    category,
    change: changeOf(mutant, source),
    status,
    reason,
    killed_by: kill && killToJson(kill),
    ...(carriedOver ? { carried_over: true } : { reached_by: reachedBy, runs }),
    diff: kill ? undefined : patchOf(mutant, source),
  };
}

function scoreToJson(mutants: readonly Judged[]): object {
  const { score, scoreOfAll, counts } = scoreOf(mutants);
  return { score, score_with_equivalent: scoreOfAll, counts };
}

function scoresToJson(mutants: readonly Judged[]): object {
  return {
    ...scoreToJson(mutants),
    behaviour: scoreToJson(inCategory(mutants, "behaviour")),
    message_text: scoreToJson(inCategory(mutants, "message_text")),
  };
}

export function byFile({ sources, mutants }: MutationResult): [string, Judged[]][] {
  const groups = new Map([...sources.keys()].map((file): [string, Judged[]] => [file, []]));
  for (const mutant of mutants) groups.get(mutant.file)?.push(mutant);
  return [...groups].filter(([, group]) => group.length > 0);
}

export function formatMutationJson(result: MutationResult, minScore: number): string {
  const { baseline, completedAt, interrupted, mutants, sources, notes } = result;
  const report = {
    ...(JSON.parse(formatJson({ ...baseline, completedAt, interrupted })) as object),
    suite: "mutate",
    ...scoresToJson(mutants),
    min_score: minScore,
    files: byFile(result).map(([file, group]) => ({ file: shortPath(file), ...scoresToJson(group) })),
    mutants: mutants.map((mutant) => mutantToJson(mutant, sources.get(mutant.file)!)),
    notes,
  };
  return `${printableJson(report)}\n`;
}
