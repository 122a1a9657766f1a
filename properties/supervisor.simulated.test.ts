// The whole program on a simulated machine, where an interval costs no time and permissions bind even root.
import { testInSimulator } from "./testing/simulator";

const FILES = ["failed-starts", "requests", "damaged-files", "queues", "processes", "services"];

testInSimulator(FILES.map((name) => `supervisor-cases/${name}.ts`));
