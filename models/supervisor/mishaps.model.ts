// What no injected fault brings about: bad flags, damaged files and hung processes. Each case has a root of its own.
import { defineModel, fc } from "powercut";
import { COURSES } from "./courses";
import { DAMAGE } from "./damage";
import { INCIDENTS } from "./incidents";
import { QUEUES } from "./queues";
import { REFUSALS } from "./refusals";
import { REQUESTS } from "./requests";

const CASES = { ...REFUSALS, ...REQUESTS, ...DAMAGE, ...QUEUES, ...INCIDENTS, ...COURSES };

/** The cases share nothing, so a longer run would only cost more. */
const MAX_CASES_IN_RUN = 2;

export default defineModel({
  name: "supervisor-mishaps",
  initial: () => ({ cases: 0 }),
  open: ({ dir }) => dir,
  commands: (command) => ({
    mishap: command({
      args: { name: fc.noBias(fc.constantFrom(...Object.keys(CASES))) },
      when: ({ cases }) => cases < MAX_CASES_IN_RUN,
      run: (dir, { name }) => CASES[name]!(dir),
      model: (state) => void state.cases++,
    }),
  }),
  survives: {},
  // The longest case waits ten minutes for a start.
  timing: { recoverWithinMs: 700_000 },
});
