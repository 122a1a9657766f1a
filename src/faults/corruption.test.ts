import { open, strike, write } from "./testing/strike";

const twoFiles = (kernel: any) => ["a", "b"].forEach((name) => write(kernel, open(kernel, name), 10));

test("it damages one file, counted round, and records which", () => {
  const { injector, sizeOf, events } = strike([], twoFiles);
  const applied = injector.applyStep({ op: "corrupt", file: 5, damage: "empty", choices: { seed: 1 } });
  expect([sizeOf("a"), sizeOf("b")]).toEqual([10, 0]);
  expect(applied).toMatchObject({ files: 2, struck: { file: 1, choices: [] } });
  expect(events).toMatchObject([{ family: "corruption", effect: "damage" }]);
});

test("with no file stored, nothing strikes", () => {
  const { injector, events } = strike([], () => {});
  expect([injector.applyStep({ op: "corrupt", file: 0, damage: "empty", choices: [] }), events]).toEqual([
    undefined,
    [],
  ]);
});
