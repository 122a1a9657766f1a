import { LocalStorage } from "node-localstorage";
import { keyValueModel } from "./key-value.js";

export default keyValueModel("node-localstorage", ({ dir }) => {
  const storage = new LocalStorage(dir);
  const keys = () => Array.from({ length: storage.length }, (_, index) => storage.key(index));
  return {
    set: (key, value) => storage.setItem(key, value),
    remove: (key) => storage.removeItem(key),
    all: () => Object.fromEntries(keys().map((key) => [key, storage.getItem(key)])),
  };
});
