import { defineModel, fc } from "powercut";
import { openSettings } from "./settings"; // unmodified: it imports node:fs

export default defineModel({
  name: "settings",
  initial: () => new Map<string, number>(),
  open: ({ dir }) => openSettings(dir),
  commands: (command) => ({
    set: command({
      args: { key: fc.constantFrom("volume", "zoom"), value: fc.nat() },
      run: (settings, { key, value }) => settings.set(key, value),
      model: (map, { key, value }) => void map.set(key, value),
    }),
  }),
  observe: { run: (settings) => settings.all(), model: (map) => Object.fromEntries(map) },
  survives: { kill: "durable", powerLoss: "durable" },
});
