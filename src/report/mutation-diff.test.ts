import { applyPatch } from "diff";
import fc from "fast-check";
import { edited } from "../mutation/edits";
import { patchOf } from "./mutation-diff";

const text = fc.string({ unit: fc.constantFrom("a", "b", "\n"), maxLength: 40, size: "max" });

test("a mutant's patch makes the text that its edit makes, wherever in the file that is", () => {
  fc.assert(
    fc.property(text, text, text, text, (before, old, replacement, after) => {
      fc.pre(old !== replacement && old !== "");
      const source = before + old + after;
      const edits = [{ start: before.length, end: before.length + old.length, text: replacement }];
      const start = { line: before.split("\n").length, column: 1 };
      const mutant = {
        id: "",
        file: "a.js",
        mutator: "",
        edits,
        location: { start, end: start },
        equivalentBecause: undefined,
      };
      expect(applyPatch(source, patchOf(mutant, source))).toBe(edited(source, edits));
    }),
    { seed: 1, numRuns: 300 },
  );
});
