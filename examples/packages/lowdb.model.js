import { JSONFilePreset } from "lowdb/node";
import { keyValueModel } from "./key-value.js";

export default keyValueModel("lowdb", async ({ dir }) => {
  const db = await JSONFilePreset(`${dir}/db.json`, {});
  return {
    set: (key, value) => db.update((data) => (data[key] = value)),
    remove: (key) => db.update((data) => delete data[key]),
    all: () => db.data,
  };
});
