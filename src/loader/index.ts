export type { ModuleHost, Evaluator, ModuleSystem, Patch, Prefix, StoredView } from "./contract";
export { FUEL } from "./instrument/guards";
export { Loader } from "./loader";
export { readPatch } from "./patch";
export { loadProblemOf, shareProblem } from "./problems";
