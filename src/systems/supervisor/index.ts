export { runBootstrap } from "./bootstrap";
export type { BootstrapOptions, Ready } from "./bootstrap";
export { Refusal } from "./errors";
export type { MasterConfig } from "./master-config";
export { DEFAULT_OPTIONS } from "./options";
export type { Options } from "./options";
export type { Operation, Queue } from "./queue";
export type { ServiceState, State } from "./state";
