import { testPlantedBugs, testSpecsPass } from "./testing/reference-specs";

const FAMILIES = ["kill", "powerLoss", "ioError", "network"];

testSpecsPass({ "models/message-log.model.ts": FAMILIES, "models/message-log/operator.model.ts": FAMILIES }, 16);

testPlantedBugs("message-log");
