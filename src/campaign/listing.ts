/** `powercut list`: what each spec is, without a run. */
import { savedFor } from "./corpus";
import { discover } from "./discover";
import type { SpecFacts } from "./jobs";
import { Pool } from "./pool";

export interface ListedSpec extends Pick<SpecFacts, "name" | "kind" | "commands"> {
  file: string;
  faults: SpecFacts["families"];
  counterexamples: number;
}

export async function listSpecs(targets: readonly string[], corpus: string): Promise<ListedSpec[]> {
  const pool = new Pool(1, undefined);
  const inspect = (file: string): Promise<SpecFacts> => pool.run("inspect", file, {});
  try {
    const specs: ListedSpec[] = [];
    for (const file of await discover(targets, async (each) => (await inspect(each)).name)) {
      const { name, kind, families, commands } = await inspect(file);
      specs.push({
        name,
        kind,
        file,
        faults: families,
        commands,
        counterexamples: savedFor(corpus, name, file).length,
      });
    }
    return specs;
  } finally {
    await pool.close();
  }
}
