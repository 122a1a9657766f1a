/** Edits that turn one word into the other, a swap of neighbours counting as one. */
function distance(a: string, b: string): number {
  let twoUp: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? (twoUp[j - 2] ?? Infinity) + 1 : Infinity;
      const replaced = (above[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1);
      row.push(Math.min((above[j] ?? 0) + 1, (row[j - 1] ?? 0) + 1, replaced, swapped));
    }
    [twoUp, above] = [above, row];
  }
  return above[b.length] ?? 0;
}

const MAX_WORD_CHARACTERS = 100;

/** The remedy for a word that is none of `known`. */
export function suggest(word: string, known: readonly string[]): string {
  const typed = word.slice(0, MAX_WORD_CHARACTERS).toLowerCase();
  const [nearest] = known
    .map((candidate) => ({ candidate, edits: distance(typed, candidate.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
  if (nearest && nearest.edits <= Math.max(1, typed.length / 3)) return `Did you mean "${nearest.candidate}"?`;
  return `Use one of: ${known.join(", ")}.`;
}
