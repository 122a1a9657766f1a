import { open, strike, write } from "./testing/strike";

const oneSynced = (kernel: any) => {
  const fd = open(kernel, "synced");
  write(kernel, fd, 10);
  kernel.call({ name: "fsync", fd });
  kernel.call({ name: "fsync", fd: kernel.call({ name: "open", path: ".", flags: 0, mode: 0 }) });
  write(kernel, open(kernel, "unsynced"), 10);
};

test("the mildest image keeps all, and the harshest only what was synced", () => {
  const sizes = ([[], "harshest"] as const).map((image) =>
    ["synced", "unsynced"].map(strike([{ kind: "powerLoss", at: "return", image }], oneSynced).sizeOf),
  );
  expect(sizes).toEqual([
    [10, 10],
    [10, undefined],
  ]);
});

test("a drawn image is recorded as answers that give the same disk", () => {
  const sizes = Array.from({ length: 30 }, (_, seed) => {
    const drawn = strike([{ kind: "powerLoss", at: "return", image: { seed } }], oneSynced);
    expect(drawn.struck).toMatchObject([{ image: expect.any(Array) }]);
    expect(strike([...drawn.struck!], oneSynced).host.disk.image()).toEqual(drawn.host.disk.image());
    return drawn.sizeOf("unsynced");
  });
  expect(new Set(sizes).size).toBeGreaterThan(2);
});

test("it takes the step's other faults with it", () => {
  const loss = { kind: "powerLoss", image: [] } as const;
  expect(
    strike(
      [
        { ...loss, at: { syscall: "fsync", nth: 1 } },
        { ...loss, at: "end" },
      ],
      oneSynced,
    ).events,
  ).toHaveLength(1);
});
