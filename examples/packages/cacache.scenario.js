import assert from "node:assert";
import cacache from "cacache";
import { defineScenario } from "powercut";

const VERSIONS = ["first ", "second "].map((word) => word.repeat(1000));
/** A miss, or damage that the cache has noticed. */
const ADMITTED = ["ENOENT", "EINTEGRITY", "EBADSIZE"];

// A cache may lose an entry. It promises never to hand out a wrong one.
export default defineScenario({
  name: "cacache",
  async workload({ dir, ack }) {
    for (const text of VERSIONS) {
      await cacache.put(dir, "page", text);
      ack();
    }
  },
  recover: ({ dir }) =>
    cacache.get(dir, "page").then(
      ({ data }) => ({ version: VERSIONS.indexOf(data.toString()) }),
      ({ code }) => ({ code }),
    ),
  check: ({ version, code }) => assert(version >= 0 || ADMITTED.includes(code)),
  survives: { kill: "opens", powerLoss: "opens", ioError: "opens", corruption: { rollback: 2 } },
});
