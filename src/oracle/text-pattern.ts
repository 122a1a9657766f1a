/** What several texts have in common when they differ only in times and random ids. */

/** Finest first. At the second, a base64 id or a date is one word, wherever its punctuation happens to fall. */
const TOKENS = [/[\p{L}\p{N}]+|[^]/gu, /[\p{L}\p{N}_+/=.:-]+|[^]/gu];
const WORD = /[\p{L}\p{N}]/u;
/** A random number may lack its leading digits. */
const SLACK_CHARACTERS = 3;
/** Nothing this long keeps its length by chance. */
const MIN_FIXED_CHARACTERS = 24;

type Test = (text: string) => boolean;

export const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];

/** The part that varies must be about as long as the samples, and is not the zeros that a power loss leaves. */
export function sizeLike(samples: readonly string[]): Test {
  const lengths = samples.map(({ length }) => length);
  const [least, most] = [Math.min(...lengths), Math.max(...lengths)];
  const slack = least === most && least >= MIN_FIXED_CHARACTERS ? 0 : Math.max(SLACK_CHARACTERS, most - least);
  const isNumber = (text: string): boolean => /^\d+$/.test(text);
  const [numeric, binary] = [samples.every(isNumber), samples.some((sample) => sample.includes("\0"))];
  return (text) =>
    text.length >= Math.max(Math.min(1, least), least - slack) &&
    (text.length <= most + slack || (numeric && isNumber(text))) &&
    (binary || !text.includes("\0"));
}

const allEqual = (texts: readonly string[]): boolean => texts.every((text) => text === texts[0]);

/** A test for each token, if the samples have the same punctuation. */
function alignedTests(samples: readonly string[], tokens: RegExp): Test[] | undefined {
  const rows = samples.map((sample): string[] => sample.match(tokens) ?? []);
  const [first = []] = rows;
  if (rows.some(({ length }) => length !== first.length)) return undefined;
  const columns = first.map((_, index) => rows.map((row) => row[index] as string));
  if (columns.some((column) => !allEqual(column) && !column.every((token) => WORD.test(token)))) return undefined;
  return columns.map((column) => (allEqual(column) ? (token) => token === column[0] : sizeLike(column)));
}

/** The samples' common start and end, in whole words, around a part of their size. */
function commonEnds(samples: readonly string[]): Test {
  const rows = samples.map((sample): string[] => sample.match(TOKENS[1] as RegExp) ?? []);
  const shortest = Math.min(...rows.map(({ length }) => length));
  const agree = (index: number): boolean => allEqual(rows.map((row) => row.at(index) as string));
  let [head, tail] = [0, 0];
  while (head < shortest && agree(head)) head++;
  while (head + tail < shortest && agree(-1 - tail)) tail++;
  const [first = []] = rows;
  const [start, end] = [first.slice(0, head).join(""), first.slice(first.length - tail).join("")];
  const middleOf = (text: string): string => text.slice(start.length, text.length - end.length);
  const fits = sizeLike(samples.map(middleOf));
  return (text) =>
    text.length >= start.length + end.length && text.startsWith(start) && text.endsWith(end) && fits(middleOf(text));
}

export function textPattern(samples: readonly string[]): Test {
  const levels = TOKENS.flatMap((tokens) => {
    const tests = alignedTests(samples, tokens);
    return tests ? { tokens, tests } : [];
  });
  if (levels.length === 0) return commonEnds(samples);
  return (text) => {
    for (const { tokens, tests } of levels) {
      const found = text.match(tokens) ?? [];
      if (found.length === tests.length) return tests.every((test, index) => test(found[index] as string));
    }
    return false;
  };
}
