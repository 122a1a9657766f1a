/** Decides which unsynced directory operations survive a power loss, and takes the rest back. */
import type { Choose, CrashChoices } from "../../types/machine";
import { below, modeOf, partOf } from "./choices";
import type { Inode } from "./inode";
import type { NameJournal, NameUpdate } from "./name-journal";
import type { Volume } from "./volume";

/** With more than this, a choice for each would hardly ever give the orderly images, so they are offered first. */
const MAX_SINGLY_CHOSEN_OPERATIONS = 6;

export function crashNames(volume: Volume, { image: choose, details }: CrashChoices): void {
  const { journal } = volume;
  if (!journal.rules.namesInOrder) commitDepartures(journal);
  if (journal.likelySynced.size > 0 && below(details, 2) === 0) {
    for (const operation of journal.likelySynced) journal.commit(operation);
  }
  if (journal.pending.size === 0) return;
  const operations = [...journal.pending];
  if (journal.rules.namesInOrder) {
    for (const device of new Set(operations.map((operation) => operation.device))) {
      const own = operations.filter((operation) => operation.device === device);
      journal.commit(own[own.length - 1 - below(choose, own.length + 1)]);
    }
  } else {
    for (const operation of chooseSubset(volume, operations, choose)) journal.commit(operation);
  }
  volume.revert([...journal.folders.values()].flatMap(({ slots }) => [...slots.values()]));
}

/** A file that left a synced folder and has since been deleted has no new name to wait for, so it stays gone. */
function commitDepartures(journal: NameJournal): void {
  for (const rename of journal.likelySynced) if (rename.effects.at(-1)?.after?.links === 0) journal.commit(rename);
}

function chooseSubset(volume: Volume, operations: NameUpdate[], choose: Choose): Iterable<NameUpdate> {
  const count = operations.length;
  const isMany = count > MAX_SINGLY_CHOSEN_OPERATIONS;
  switch (modeOf(choose, { all: isMany, allButOne: isMany, subset: true, prefix: isMany, none: isMany })) {
    case "all":
      return operations;
    case "allButOne":
      return operations.toSpliced(count - 1 - below(choose, count), 1);
    case "subset":
      return chooseForEach(volume, choose);
    case "prefix":
      return operations.slice(0, partOf(choose, count));
    case "none":
      return [];
  }
}

/**
 * Goes from the root down and from the newest operation back, while the caller commits each survivor. So nobody is
 * asked about a folder that is lost, nor about an operation that a later survivor hides.
 */
function* chooseForEach({ root, journal }: Volume, choose: Choose): Iterable<NameUpdate> {
  const asked = new Set<NameUpdate>();
  const reached = new Set<Inode>([root]);
  for (const folder of reached) {
    for (const operation of [...(journal.folders.get(folder)?.operations ?? [])].reverse()) {
      const shows = operation.effects.some(
        ({ slot }) => slot.folder === folder && operation.sequence > slot.durableSince,
      );
      if (!shows || asked.has(operation) || !journal.pending.has(operation)) continue;
      asked.add(operation);
      if (below(choose, 2) === 0) yield operation;
    }
    const { children } = folder.entry;
    const slots = journal.folders.get(folder)?.slots;
    for (const name of [...children.keys(), ...(slots?.keys() ?? [])].sort()) {
      const slot = slots?.get(name);
      const inode = slot ? slot.durable : children.get(name)?.node;
      if (inode?.isDirectory()) reached.add(inode);
    }
  }
}
