import { open, strike } from "./testing/strike";

test("a pause comes before its call, which is then made", () => {
  let tookMs = 0;
  const { events, sizeOf } = strike([{ kind: "pause", at: { syscall: "open", nth: 1 }, ms: 5000 }], (kernel) => {
    const began = kernel.monotonicClock();
    open(kernel, "f");
    tookMs = kernel.monotonicClock() - began;
  });
  expect([Math.round(tookMs), sizeOf("f")]).toEqual([5000, 0]);
  expect(events).toMatchObject([{ family: "clock", effect: "pause", delayMs: 5000 }]);
});

test.each([
  [700, 0],
  [-700, 700],
])("a jump by %d ms moves the wall clock alone, and delays recovery by %d", (ms, delayMs) => {
  const { injector, host, sim, events } = strike([], () => {});
  const { trueMs } = sim.clock;
  injector.applyStep({ op: "jump", ms });
  expect([host.wallMs, sim.clock.trueMs, events[0]?.delayMs]).toEqual([trueMs + ms, trueMs, delayMs]);
});
