import { defineScenario } from "powercut";
import { openSettings } from "./settings";

export default defineScenario({
  name: "two-changes",
  workload: ({ dir, ack }) => {
    const settings = openSettings(dir);
    settings.set("volume", 3);
    ack();
    settings.set("zoom", 2);
    ack();
  },
  recover: ({ dir }) => openSettings(dir).all(),
  survives: { kill: "durable", powerLoss: "durable", ioError: "durable" },
});
