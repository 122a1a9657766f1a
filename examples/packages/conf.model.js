import Conf from "conf";
import { keyValueModel } from "./key-value.js";

export default keyValueModel("conf", ({ dir }) => {
  const conf = new Conf({ cwd: dir });
  return { set: (key, value) => conf.set(key, value), remove: (key) => conf.delete(key), all: () => conf.store };
});
