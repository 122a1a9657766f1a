import { Mapping, SharedMemory } from "./shared-memory";

const BYTES = 10_000;

function thread(memory: SharedMemory) {
  const mapping = new Mapping(memory);
  const cells = new Int32Array(BYTES / 4);
  mapping.copy = Buffer.from(cells.buffer);
  const run = (action: (cells: Int32Array) => unknown = () => {}) => {
    for (const { offset, bytes } of mapping.acquire()) mapping.copy.set(bytes, offset);
    action(cells);
    return cells;
  };
  return { mapping, cells, run };
}

test("a thread sees what others wrote before it ran, also one that has ended or that came first", () => {
  const memory = new SharedMemory(1, BYTES);
  const [a, b] = [thread(memory), thread(memory)];
  a.run((cells) => cells.fill(1, 60, 70));
  b.run((cells) => (cells[2499] = cells[69]! + 1));
  b.mapping.release();
  b.cells.fill(9);
  for (const cells of [a.run(), thread(memory).run()]) expect([cells[59], cells[60], cells[2499]]).toEqual([0, 1, 2]);
});

test("an assignment on an old copy replaces its element whole, and leaves its neighbours to others", () => {
  const memory = new SharedMemory(1, BYTES);
  const [a, b] = [thread(memory), thread(memory)];
  a.run();
  b.run((cells) => cells.fill(0x100, 0, 2));
  a.mapping.acquireStale({ from: 0, to: BYTES, bytesEach: 4 });
  a.cells[0]! += 1;
  for (const cells of [a.run(), b.run()]) expect([...cells.subarray(0, 3)]).toEqual([1, 0x100, 0]);
});
