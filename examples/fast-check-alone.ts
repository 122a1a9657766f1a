import assert from "node:assert";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import fc from "fast-check";
import { openSettings } from "./settings";

const change = fc.record({ key: fc.constantFrom("volume", "zoom"), value: fc.nat() });

export const survivesRestarts = fc.property(fc.array(fc.oneof(change, fc.constant("restart" as const))), (steps) => {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "settings-"));
  try {
    const model: Record<string, number> = {};
    let settings = openSettings(dir);
    for (const step of steps) {
      if (step === "restart") settings = openSettings(dir);
      else {
        settings.set(step.key, step.value);
        model[step.key] = step.value;
      }
      assert.deepStrictEqual(settings.all(), model);
    }
  } finally {
    fs.rmSync(dir, { recursive: true });
  }
});
