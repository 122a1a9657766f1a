import persist from "node-persist";
import { keyValueModel } from "./key-value.js";

export default keyValueModel("node-persist", async ({ dir }) => {
  const storage = persist.create({ dir });
  await storage.init();
  return {
    set: (key, value) => storage.setItem(key, value),
    remove: (key) => storage.removeItem(key),
    all: async () => Object.fromEntries((await storage.data()).map(({ key, value }) => [key, value])),
  };
});
