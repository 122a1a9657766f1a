// The HTTP API. Each handler checks all of its input before it changes anything, and saves before it returns.
import { coreLayoutOf } from "./core/services";
import { guarded, hasToken, requireToken } from "./core/token";
import { Refusal } from "./errors";
import { installedExtensions, syncConfigs } from "./extensions";
import type { Layout, Table } from "./files";
import { redact } from "./keys/redact";
import { keyRoutes } from "./keys/routes";
import { usableKeys } from "./keys/store";
import { assignPort, changeEntry, isPort, readMasterConfig } from "./master-config";
import { requireInstalled } from "./packages";
import { faultOfOperation, readQueue, saveQueue } from "./queue";
import type { Operation, Queue } from "./queue";
import type { Route } from "./server";
import type { Service } from "./service";
import { isGitUrl, withoutCredentials } from "./sources/git-url";
import { STATUSES, mergeState, readState } from "./state";
import type { ServiceState } from "./state";
import type { Catalog } from "./tools/catalog";

const MAX_NAME_CHARACTERS = 256;

export interface Served {
  layout: Layout;
  toolTimeoutMs: number;
  port(): number;
  corePorts(): Table<number>;
  service(name: string): Service;
  /** Ends the supervisor, once the reply is on its way. */
  retire(): void;
}

export function routesOf({ layout, toolTimeoutMs, port, corePorts, service, retire }: Served): Route[] {
  let catalog: Catalog | undefined;
  const route = (method: Route["method"], path: string, handle: Route["handle"]): Route => ({ method, path, handle });
  const switchExtension: Route["handle"] = ({ name, body }) => {
    const change = switchIn(body, "enabled");
    if (!installedExtensions(layout).includes(name)) throw new Refusal(`${name} is not installed`, 404);
    changeEntry(layout, "extensions", name, change);
    return { saved: true };
  };
  const switchTool: Route["handle"] = ({ name, body }) => {
    changeEntry(layout, "tool_configs", checkedName(name), switchIn(body, "enabled_in_mcp"));
    return { saved: true };
  };
  return [
    route("GET", "/health", () => ({ status: "healthy" })),
    route("GET", "/ports", () => ({
      core: { supervisor: port(), ...corePorts() },
      ...readMasterConfig(layout).port_assignments,
    })),
    route("POST", "/ports/assign", ({ body }) => ({
      port: assignPort(layout, { ...portRequestIn(body), reserved: port() }),
      assigned: true,
    })),
    route("GET", "/services/status", () => readState(layout)),
    route("GET", "/core/status", () => {
      const { services } = readState(coreLayoutOf(layout));
      return { services: Object.fromEntries(Object.keys(corePorts()).map((name) => [name, services[name]])) };
    }),
    route("POST", "/services/{name}/update-status", ({ name, body }) => {
      mergeState(layout, checkedName(name), stateChangeIn(body));
      return { updated: true };
    }),
    route("POST", "/services/{name}/restart", async ({ name }) => {
      await service(name).restart();
      return { restarted: true };
    }),
    route("POST", "/services/{name}/stop", async ({ name }) => {
      await service(name).stop();
      return { stopped: true };
    }),
    route("POST", "/config/sync", () => ({ success: true, ...syncConfigs(layout) })),
    route("POST", "/queue/save", ({ body, request, response }) => {
      const operations = operationsIn(body);
      const sources = operations.flatMap((each) => (each.type === "delete" ? [] : each.source));
      // What is installed runs with the keys. Without the token, it can only be what the supervisor's user already has.
      const anonymous = sources.length > 0 && !hasToken(layout, request);
      if (anonymous && sources.some(isGitUrl)) requireToken(layout, request, response);
      saveQueue(layout, { operations, rejected: [], ...(anonymous && { anonymous }) });
      return { saved: true };
    }),
    route("GET", "/queue/current", () => withoutSecrets(readQueue(layout))),
    route("DELETE", "/queue/current", () => {
      saveQueue(layout, { operations: [], rejected: [] });
      return { deleted: true };
    }),
    route("PUT", "/extensions/{name}", guarded(layout, switchExtension)),
    route("GET", "/tools", () => listTools(layout, (catalog ??= newCatalog(layout, toolTimeoutMs)))),
    route("PUT", "/tools/{name}", guarded(layout, switchTool)),
    ...keyRoutes(layout),
    route("POST", "/restart", () => {
      retire();
      return { restarting: true };
    }),
  ];
}

function newCatalog(layout: Layout, timeoutMs: number): Catalog {
  requireInstalled("listing tools", ["ajv@8"]);
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- its validator is optional, and slow to load
  const { Catalog } = require("./tools/catalog") as typeof import("./tools/catalog");
  return new Catalog(layout, timeoutMs);
}

/** It needs no token, and a tool file may have put a key in what it exports, such as a schema's `default`. */
async function listTools(layout: Layout, catalog: Catalog): Promise<object> {
  const { tools, problems } = await catalog.list();
  const keys = usableKeys(layout);
  const redacted = (text: string): string => redact(text, keys);
  return {
    tools: tools.map(({ check, enabledInMcp, ...tool }) => ({
      ...tool,
      description: redacted(tool.description),
      inputSchema: mapStrings(tool.inputSchema, redacted),
      enabled_in_mcp: enabledInMcp,
    })),
    problems: problems.map(({ file, reason }) => ({ file, reason: redacted(reason) })),
  };
}

function switchIn(body: Table, key: string): Table<boolean> {
  const value = body[key];
  if (typeof value !== "boolean") throw new Refusal(`${key} must be true or false`);
  return { [key]: value };
}

function checkedName(name: unknown): string {
  if (typeof name === "string" && name.length > 0 && name.length <= MAX_NAME_CHARACTERS) return name;
  throw new Refusal(`name must be a string of 1 to ${MAX_NAME_CHARACTERS} characters`);
}

function portRequestIn(body: Table): { kind: "extensions" | "services"; name: string; requiresPort: boolean } {
  const { type, requires_port = true } = body;
  if (type !== "extension" && type !== "service") throw new Refusal('type must be "extension" or "service"');
  const name = checkedName(body.name);
  if (type === "service" && !/.\../s.test(name)) throw new Refusal('the name of a service must be "extension.service"');
  if (typeof requires_port !== "boolean") throw new Refusal("requires_port must be true or false");
  return { kind: `${type}s`, name, requiresPort: requires_port };
}

function stateChangeIn({ pid, port, status }: Table): ServiceState {
  if (pid != null && !(Number.isSafeInteger(pid) && Number(pid) > 0))
    throw new Refusal("pid must be a positive whole number, or null");
  if (port != null && !isPort(port)) throw new Refusal("port must be a whole number from 1 to 65535, or null");
  if (status !== undefined && !STATUSES.some((known) => known === status))
    throw new Refusal(`status must be one of ${STATUSES.join(", ")}`);
  const given = Object.entries({ pid, port, status }).filter(([, value]) => value !== undefined);
  if (given.length === 0) throw new Refusal("the body must have at least one of pid, port and status");
  return Object.fromEntries(given);
}

const mapStrings = (json: object, change: (text: string) => string): object =>
  JSON.parse(JSON.stringify(json, (_, value) => (typeof value === "string" ? change(value) : value)));

/** A queue that was written by hand may have a password in a URL. */
const withoutSecrets = ({ anonymous, ...queue }: Queue): object => mapStrings(queue, withoutCredentials);

function operationsIn({ operations }: Table): Operation[] {
  if (!Array.isArray(operations)) throw new Refusal("operations must be an array of { type, target, source }");
  return operations.map((operation: Table, index) => {
    const fault = faultOfOperation(operation);
    if (fault) throw new Refusal(`operations[${index}]: ${fault}`);
    const { type, target, source } = operation;
    return (type === "delete" ? { type, target } : { type, target, source }) as Operation;
  });
}
