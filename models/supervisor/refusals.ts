// What people get wrong, and the words that must tell them so.
import { EXIT_REFUSED } from "./client";
import type { Files } from "./trial";

const EXIT_USAGE = 2;
export const MASTER_CONFIG = "core/master_config.json";

export const masterConfig = (changes: object = {}): object => ({
  extensions: {},
  tool_configs: {},
  port_assignments: { extensions: {}, services: {} },
  ...changes,
});

export const assigning = (extensions: unknown, services: unknown = {}): object =>
  masterConfig({ port_assignments: { extensions, services } });

interface Start {
  files?: Files;
  args?: string[];
  code: number;
  says: string;
}

const misused = (line: string, says: string): Start => ({ args: line.split(" "), code: EXIT_USAGE, says });
const damaged = (config: string | object, fault: string): Start => ({
  files: { [MASTER_CONFIG]: config },
  code: EXIT_REFUSED,
  says: `master_config.json is damaged: ${fault}`,
});

/** Starts that end by themselves, and change none of their `files`. */
export const SHORT_STARTS: Record<string, Start> = {
  help: { args: ["--help"], code: 0, says: "Usage: supervisor --root DIR\n  [--port 9999]" },
  noRoot: misused("--port=0", "--root is missing"),
  unknownFlag: misused("--root . --loud 1", "--loud is not an option"),
  noValue: misused("--root", "--root needs a value"),
  flagForValue: misused("--root --port 1", "--root needs a value"),
  highPort: misused("--root . --port 65536", "--port must be a whole number from 0 to 65535"),
  noInterval: misused("--root . --grace-ms=0", "--grace-ms must be a whole number from 1 to 86400000"),
  fraction: misused("--root . --timeout-ms 1.5", "--timeout-ms must be a whole number"),
  rootIsFile: { files: { file: "" }, args: ["--root", "file"], code: EXIT_REFUSED, says: "Name a folder" },
  lowPort: { args: ["--root", ".", "--port", "80"], code: EXIT_REFUSED, says: "(EACCES). Choose another --port" },
  coreIsFile: { files: { core: "" }, code: 1, says: "failed to start 5 times" },
  lostConfig: { files: { "supervisor/state.json": { services: {} } }, code: EXIT_REFUSED, says: "is missing" },
  cutConfig: damaged('{"luna":', "it is not valid JSON"),
  listConfig: damaged([], "it is not a JSON object"),
  noExtensions: damaged(masterConfig({ extensions: null }), "extensions is not"),
  noTools: damaged(masterConfig({ tool_configs: [] }), "tool_configs is not"),
  noPorts: damaged(masterConfig({ port_assignments: 1 }), "port_assignments is not"),
  badEntry: damaged(masterConfig({ extensions: { a: true } }), "extensions.a is not"),
  badSettings: damaged(masterConfig({ extensions: { a: { config: 1 } } }), "extensions.a.config is not"),
  noServicePorts: damaged(assigning({}, null), "port_assignments.services is not"),
  textPort: damaged(assigning({ a: "5200" }), "the port of a is neither"),
  sharedPort: damaged(assigning({ a: 5200 }, { "b.c": 5200 }), "a and b.c share the port 5200"),
};

const declaring = (services: object, says: string): [Files, string] => [
  { "extensions/a/services.json": services },
  says,
];
const queuing = (operation: unknown, says: string): [Files, string] => [
  { "core/update_queue.json": { operations: [operation] } },
  `is set aside: ${says}`,
];

/** Files that the supervisor complains of, and starts all the same: healthy, with no service and an empty queue. */
export const TOLERATED: Record<string, [files: Files, says: string]> = {
  cutState: [{ "supervisor/state.json": "{," }, "It is set aside as"],
  badState: [{ "supervisor/state.json": { services: { a: {}, b: 1 } } }, "services is not an object of objects"],
  badQueue: [{ "core/update_queue.json": { operations: {} } }, "operations or rejected is not an array"],
  dottedService: declaring({ "b.c": { entry: "b.js" } }, 'the name "b.c" has more than'),
  noService: declaring({ b: null }, "b is not an object"),
  noEntry: declaring({ b: {} }, "b.entry is not a path inside"),
  entryOutside: declaring({ b: { entry: "../ab/b.js" } }, "b.entry is not a path inside"),
  badFlag: declaring({ b: { entry: "b.js", requires_port: 1 } }, "b.requires_port is not"),
  badHealthCheck: declaring({ b: { entry: "b.js", health_check: "/a b" } }, "b.health_check is not"),
  noOperation: queuing(null, "an operation must be an object"),
  escape: queuing({ type: "delete", target: "../core" }, "target must be the name"),
  longTarget: queuing({ type: "delete", target: "é".repeat(101) }, "target must be at most 200 bytes"),
  fileAsSource: queuing({ type: "install", target: "a", source: MASTER_CONFIG }, `the source ${MASTER_CONFIG} is not`),
  rootAsSource: queuing({ type: "install", target: "a", source: "." }, "the source . holds the extensions folder"),
};
