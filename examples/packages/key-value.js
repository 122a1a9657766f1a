import { defineModel, fc } from "powercut";

const key = fc.constantFrom("colour", "size");
// The long value crosses a page boundary, where a kill may cut a write.
const value = fc.oneof(fc.string(), fc.constant("long ".repeat(1000)));

/**
 * A model of any store of strings. `open` returns `{ set, remove, all }`. None of these packages promises that a change
 * survives a power loss, so only an earlier state, whole, is asked for.
 */
export const keyValueModel = (name, open) =>
  defineModel({
    name,
    initial: () => ({}),
    open,
    commands: (command) => ({
      set: command({
        args: { key, value },
        run: async (store, { key, value }) => void (await store.set(key, value)),
        model: (state, { key, value }) => void (state[key] = value),
      }),
      remove: command({
        args: { key },
        run: async (store, { key }) => void (await store.remove(key)),
        model: (state, { key }) => void delete state[key],
      }),
    }),
    observe: { run: (store) => store.all(), model: (state) => state },
    survives: { kill: "durable", powerLoss: "prefix", ioError: "durable" },
  });
