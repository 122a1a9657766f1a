import Datastore from "@seald-io/nedb";
import { keyValueModel } from "./key-value.js";

export default keyValueModel("nedb", async ({ dir }) => {
  const db = new Datastore({ filename: `${dir}/settings.db` });
  await db.loadDatabaseAsync();
  return {
    set: (_id, value) => db.updateAsync({ _id }, { _id, value }, { upsert: true }),
    remove: (_id) => db.removeAsync({ _id }, {}),
    all: async () => Object.fromEntries((await db.findAsync({})).map(({ _id, value }) => [_id, value])),
  };
});
