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

test("one file among many of another kind is drawn far more often than each of those", () => {
  const names = ["index", ...Array.from({ length: 30 }, (_, number) => `segment-${number}`)];
  const { injector } = strike([], (kernel) => names.forEach((name) => write(kernel, open(kernel, name), 10)));
  const paths = Array.from(
    { length: 100 },
    (_, seed) => injector.applyStep({ op: "corrupt", file: { seed }, damage: "empty", choices: [] })!.path!,
  );
  expect(paths.filter((path) => path.endsWith("index")).length).toBeGreaterThan(17);
  expect(new Set(paths).size).toBeGreaterThan(15);
});
