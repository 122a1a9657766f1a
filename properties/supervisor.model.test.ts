import { testPlantedBugs, testSpecsPass } from "./testing/reference-specs";

const FAMILIES = ["kill", "powerLoss", "ioError", "network"];

testSpecsPass({ "models/supervisor.model.ts": FAMILIES, "models/supervisor/first-start.model.ts": FAMILIES }, 20);

testPlantedBugs("supervisor");
