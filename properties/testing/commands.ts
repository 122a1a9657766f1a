/** Tests the verdicts of `powercut run` on the table of right and wrong commands in `fixtures/commands`. */
import { fuzz, project } from "./cli";

interface Case {
  fails?: RegExp;
  unsure?: RegExp;
  aside?: string[];
}

// eslint-disable-next-line @typescript-eslint/no-require-imports
const { CASES, filesOfCases } = require("../fixtures/commands/table.cjs") as {
  CASES: Record<string, Case>;
  filesOfCases: (names: string[]) => Record<string, string>;
};

/** A command that took all of them would meet its time limit on a busy machine. */
const CASES_IN_CAMPAIGN = 15;

export const ALL_COMMANDS = Object.keys(CASES);

export function testCommands(chosen: string[]) {
  const groups = chosen.flatMap((_, at) =>
    at % CASES_IN_CAMPAIGN === 0 ? [{ names: chosen.slice(at, at + CASES_IN_CAMPAIGN) }] : [],
  );

  describe.each(groups)("the verdict on", ({ names }) => {
    let tests: any[];
    beforeAll(() => {
      const { stderr, report } = fuzz(".", [], { cwd: project(filesOfCases(names)), shrink: false });
      expect(stderr).toBe("");
      tests = report.tests;
    });

    test.each(names)("%s", (name) => {
      const { fails, unsure, aside } = CASES[name]!;
      const { status, failures, inconclusive, sweep, command } = tests.find(({ test }) => test === name);
      const said = failures[0]?.message ?? inconclusive[0]?.problem ?? "";
      expect({ status, said }).toEqual({
        status: fails ? "fail" : unsure ? "inconclusive" : "pass",
        said: expect.stringMatching(fails ?? unsure ?? /^$/),
      });
      if (status === "pass") expect(sweep.complete).toBe(true);
      if (aside) expect(command.set_aside).toEqual(aside);
    });
  });
}
