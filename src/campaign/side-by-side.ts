/** Works on several items at once, and gives their results in order. */

/** No further item is begun once one has thrown, or `stopped` holds. The first error in their order is thrown. */
export async function* sideBySide<Item, Result>(
  items: readonly Item[],
  lanes: number,
  work: (item: Item, index: number) => Promise<Result>,
  stopped: () => boolean,
): AsyncGenerator<Result> {
  const begun: Promise<Result>[] = [];
  let failed = false;
  function beginNext(): void {
    const index = begun.length;
    if (index === items.length || failed || (index > 0 && stopped())) return;
    const result = work(items[index] as Item, index);
    begun.push(result);
    result.then(beginNext, () => (failed = true));
  }
  for (let lane = 0; lane < lanes; lane++) beginNext();
  for (const result of begun) yield await result;
}
