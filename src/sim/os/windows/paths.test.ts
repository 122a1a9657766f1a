import fc from "fast-check";
import { EXEC_PATH } from "../../../types/machine";
import { paths } from "./paths";

test("a path means the same with either separator", () => {
  const name = fc.constantFrom("a", "B.txt", ".", "..", "...", ".git", "", "é ß", "d:", "NUL", "x.EXE");
  const path = fc
    .tuple(fc.constantFrom("C:", "c:", "D:", ""), fc.array(name, { maxLength: 4 }))
    .map(([drive, names]) => [drive, ...names].join("\\"));
  fc.assert(
    fc.property(path, (given) => {
      expect(paths.inward(given)).toBe(paths.inward(given.replaceAll("\\", "/")));
    }),
    { seed: 1, numRuns: 2000, examples: [[paths.outward(EXEC_PATH)], [paths.outward(EXEC_PATH).toUpperCase()]] },
  );
});
