import fs from "node:fs";
import path from "node:path";
import { interpret } from "../models/kernel/interpreter";
import { asExpectation, casesOf } from "../src/systems/kernel/testing/cases";
import { ROOT, fuzz } from "./testing/cli";
import { testPlantedBugs } from "./testing/reference-specs";

test("the oracle itself matches every vector", () => {
  for (const { name, program, mem, expect: expected } of casesOf("vectors.jsonl")) {
    expect({ name, ...asExpectation(() => interpret(program, mem)) }).toEqual({ name, ...expected });
  }
});

test("the kernel passes under crashes, errors and corruption", () => {
  const { status, stderr, test: result } = fuzz("models/kernel.model.ts", ["--runs", "20"]);
  expect({ status, stderr, result }).toMatchObject({ status: 0, result: { status: "pass", runs: 20 } });
});

test("a failing program shrinks to one bundle of one slot", () => {
  const [patch] = fs.readdirSync(path.join(ROOT, "models/planted")).filter((name) => name.startsWith("31-"));
  const { test: result } = fuzz("models/kernel.model.ts", ["--runs", "2000", "--patch", `models/planted/${patch}`]);
  const { steps } = JSON.parse(fs.readFileSync(path.resolve(ROOT, result.failures[0].replay), "utf8"));
  expect(steps).toHaveLength(1);
  const { program, operations } = steps[0].args;
  expect(operations ?? program.flatMap(Object.values).flat()).toHaveLength(1);
});

testPlantedBugs("kernel");
