import Configstore from "configstore";
import { keyValueModel } from "./key-value.js";

// It stores under the home folder, which is simulated too.
export default keyValueModel("configstore", () => {
  const store = new Configstore("example");
  return { set: (key, value) => store.set(key, value), remove: (key) => store.delete(key), all: () => store.all };
});
