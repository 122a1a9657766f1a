// A bug that only a lopsided run meets: the queue's ring wraps at 32 items, and two commands in three keep it short.
const { defineModel, fc } = require("powercut");

const RING_SLOTS = 32;

function openQueue() {
  const ring = [];
  let [head, tail] = [0, 0];
  return {
    put: (item) => void (ring[tail++ % RING_SLOTS] = item),
    take: () => (head < tail ? ring[head++ % RING_SLOTS] : undefined),
    clear: () => void (head = tail),
  };
}

module.exports = defineModel({
  name: "queue",
  initial: () => [],
  open: openQueue,
  commands: (command) => ({
    put: command({
      args: { item: fc.nat() },
      run: (queue, { item }) => queue.put(item),
      model: (items, { item }) => void items.push(item),
    }),
    take: command({ run: (queue) => queue.take(), model: (items) => items.shift() }),
    clear: command({ run: (queue) => queue.clear(), model: (items) => void (items.length = 0) }),
  }),
  onExit: (items) => void (items.length = 0),
  survives: {},
});
