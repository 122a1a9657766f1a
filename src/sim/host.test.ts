import { EngineBug } from "../types/errors";
import { Scripted } from "./testing/scripted";

const KEEP_ALL = { image: () => 0, details: () => 0 };

test("hosts share true time, and each has its own wall clock", () => {
  const run = new Scripted();
  const other = run.addHost();
  other.jumpClock(-500);
  run.sim.clock.advanceTo(2000);
  expect([run.host.wallMs, other.wallMs]).toEqual([run.sim.clock.trueMs, run.sim.clock.trueMs - 500]);
});

test("a power loss and a signal stay on their host, whose disk is its own", () => {
  const run = new Scripted();
  const other = run.addHost();
  const here = run.start((kernel) => kernel.call({ name: "mkdir", path: "a", mode: 0o777 }));
  const there = run.start(undefined, other);
  run.runAll();
  expect([here.pid, other.disk.list()]).toEqual([there.pid, []]);
  run.host.cutPower(KEEP_ALL);
  expect([run.endings.get(here), there.alive, run.host.signal(there.pid, 0)]).toEqual([
    { cause: "powerLoss" },
    true,
    false,
  ]);
});

test("a pid is reused only once it is free", () => {
  const run = new Scripted();
  const first = run.start();
  expect(() => run.start(undefined, run.host, first.pid)).toThrow(EngineBug);
  first.end({ cause: "kill" });
  expect([run.start(undefined, run.host, first.pid).pid, run.host.freedPids]).toEqual([first.pid, []]);
});

test("a dead process makes no call, and its end is told once", () => {
  const run = new Scripted();
  const ended = jest.fn();
  run.sim.events.listen({ ended });
  const process = run.start();
  process.end({ cause: "kill" });
  process.end({ cause: "kill" });
  expect(ended.mock.calls.map(([, ending]) => ending)).toEqual([{ cause: "kill" }]);
  expect(() => process.execute({ name: "stat", path: "." })).toThrow(EngineBug);
});
