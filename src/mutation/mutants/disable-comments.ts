/** Comments that set mutants aside, in Stryker's syntax: `// Stryker disable next-line DropSync: the reason`. */
import type { Comment } from "@babel/types";

const DIRECTIVE = /^\s*Stryker (disable|restore)( next-line)? ([a-zA-Z, ]+)(?::(.*))?/s;

export interface Directive {
  /** That of the comment. */
  line: number;
  disables: boolean;
  /** In lower case. */
  mutators: string[];
  reason: string;
  firstLine: number;
  lastLine: number;
}

export function directivesIn(source: string, comments: readonly Comment[]): Directive[] {
  const ends = new Map(comments.map(({ start, end }) => [start!, end!]));
  const nextLineOfCode = (comment: Comment): number => {
    const blank = /\s*/y;
    for (let end: number | undefined = comment.end!; end !== undefined; end = ends.get(blank.lastIndex)) {
      blank.lastIndex = end;
      blank.test(source);
    }
    return comment.loc!.end.line + source.slice(comment.end!, blank.lastIndex).split("\n").length - 1;
  };
  return comments.flatMap((comment) => {
    const [, verb, once, names = "", reason = ""] = DIRECTIVE.exec(comment.value) ?? [];
    if (!verb) return [];
    const firstLine = nextLineOfCode(comment);
    return {
      line: comment.loc!.start.line,
      disables: verb === "disable",
      mutators: names.split(",").map((name) => name.trim().toLowerCase()),
      reason: reason.trim().replace(/\s+/g, " "),
      firstLine,
      lastLine: once ? firstLine : Infinity,
    };
  });
}

/** The last directive that applies to a mutant that starts in `line`. */
export const directiveFor = (directives: readonly Directive[], mutator: string, line: number): Directive | undefined =>
  directives.findLast(
    ({ mutators, firstLine, lastLine }) =>
      line >= firstLine && line <= lastLine && (mutators.includes("all") || mutators.includes(mutator.toLowerCase())),
  );
