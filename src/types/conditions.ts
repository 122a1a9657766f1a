/**
 * The export conditions that the user has chosen for all simulated processes. They are kept in this process's NODE_OPTIONS,
 * which worker threads inherit, and where the user may also have put them.
 */

const CONDITION = /(?:^|\s)(?:--conditions[=\s]|-C\s)\s*(?:"([^"]*)"|(\S+))/g;

export function chosenConditions(): string[] {
  return Array.from((process.env.NODE_OPTIONS ?? "").matchAll(CONDITION), ([, quoted, plain]) => (quoted ?? plain)!);
}

/** Before any worker starts. */
export function chooseConditions(names: readonly string[]): void {
  for (const name of names) process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} --conditions="${name}"`;
}
