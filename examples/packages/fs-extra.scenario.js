import fs from "fs-extra";
import { defineScenario } from "powercut";

export default defineScenario({
  name: "fs-extra",
  async setup({ dir }) {
    await fs.writeFile(`${dir}/published`, "last week's");
    await fs.writeFile(`${dir}/draft`, "this week's");
  },
  async workload({ dir, ack }) {
    await fs.move(`${dir}/draft`, `${dir}/published`, { overwrite: true });
    ack();
  },
  recover: ({ dir }) => fs.readFile(`${dir}/published`, "utf8"),
  survives: { kill: "durable" },
});
