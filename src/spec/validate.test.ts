import fc from "fast-check";
import { defineModel, defineScenario } from "./define";
import { definitionIn } from "./definition";
import { settingsOf } from "./settings";

const nothing = () => undefined;
const COMMAND = { run: nothing, model: nothing };
const withCommand = (changes: object) => ({
  commands: (command: any) => ({ set: command({ ...COMMAND, ...changes }) }),
});
const model = (changes: object = {}) =>
  defineModel({ name: "m", initial: nothing, open: nothing, ...withCommand({}), ...changes } as never);
const scenario = (changes: object = {}) =>
  defineScenario({ name: "s", workload: nothing, recover: nothing, ...changes } as never);

test.each<[object, RegExp]>([
  [{ name: " " }, /^name is ' '\n +Make it a string/],
  [{ open: undefined }, /^open is missing\n +Make it a function: \(\{ dir \}\)/],
  [{ obsreve: {} }, /unknown key "obsreve"\n +Did you mean "observe"\?/],
  [{ survives: { powerloss: "durable" } }, /Did you mean "powerLoss"\?/],
  [{ survives: { kill: true } }, /^survives\.kill is true\n +Use one of: durable, prefix, opens/],
  [{ survives: { corruption: "durable" } }, /an object with the keys rollback, orThrow/],
  [{ survives: { corruption: { rollback: -1 } } }, /^survives\.corruption\.rollback is -1/],
  [{ survives: { clock: false } }, /leave it out/],
  [{ survives: { kill: "prefix" }, processes: 2 }, /"prefix" with 2 processes/],
  [{ timing: { scalesMs: [NaN] } }, /^timing\.scalesMs\[0\] is NaN/],
  [{ processes: 1.5 }, /a whole number from 1 to 16/],
  [{ limits: { work: 0 } }, /^limits\.work is 0/],
  [{ refusals: "ELOCKED" }, /an array, such as \["ELOCKED"\]/],
  [{ commands: { set: COMMAND } }, /^commands is .*\n +Make it a function/],
  [{ commands: () => ({}) }, /at least one command/],
  [{ observe: { run: nothing } }, /^observe has neither model nor accept/],
  [withCommand({ accept: nothing }), /^commands\.set has both model and accept/],
  [withCommand({ args: { key: fc.string } }), /^commands\.set\.args\.key is .*\n +Make it an arbitrary/],
  [withCommand({ args: fc.string() }), /an object of arbitraries/],
])("a model with %j is refused", (changes, message) => {
  expect(() => model(changes)).toThrow(message);
});

test.each<[object, RegExp]>([
  [{ recover: undefined }, /^recover is missing/],
  [{ refusals: [] }, /the scenario has an unknown key "refusals"/],
  [{ processes: 2 }, /2 processes and no check/],
  [{ processes: 2, check: nothing, survives: { kill: "prefix" } }, /"prefix" with 2 processes/],
])("a scenario with %j is refused", (changes, message) => {
  expect(() => scenario(changes)).toThrow(message);
});

test("a spec is found as the default export or as module.exports, and nowhere else", () => {
  expect([{ default: model() }, scenario(), { spec: model() }, null].map((file) => definitionIn(file)?.kind)).toEqual([
    "model",
    "scenario",
    undefined,
    undefined,
  ]);
});

test("survives left out means kills; an empty one means no faults", () => {
  const familiesOf = (survives?: object) => settingsOf(definitionIn(model({ survives }))!).families;
  expect([undefined, {}, { clock: true, kill: undefined }].map(familiesOf)).toEqual([["kill"], [], ["clock"]]);
});

test("a limit that is set leaves the others at their defaults", () => {
  const { limits } = settingsOf(definitionIn(scenario({ limits: { calls: 5, work: undefined } }))!);
  expect(limits).toMatchObject({ calls: 5, work: 400_000_000 });
});
