// The HTTP API. Each handler checks all of its input before it changes anything, and saves before it returns.
import { Refusal } from "./errors";
import { syncConfigs } from "./extensions";
import type { Layout, Table } from "./files";
import { assignPort, isPort, readMasterConfig } from "./master-config";
import { faultOfOperation, readQueue, saveQueue } from "./queue";
import type { Route } from "./server";
import type { Service } from "./service";
import { STATUSES, mergeState, readState } from "./state";
import type { ServiceState } from "./state";

const MAX_NAME_CHARACTERS = 256;

export interface Served {
  layout: Layout;
  port(): number;
  service(name: string): Service;
  /** Ends the supervisor, once the reply is on its way. */
  retire(): void;
}

export function routesOf({ layout, port, service, retire }: Served): Route[] {
  const route = (method: Route["method"], path: string, handle: Route["handle"]): Route => ({ method, path, handle });
  return [
    route("GET", "/health", () => ({ status: "healthy" })),
    route("GET", "/ports", () => ({ core: { supervisor: port() }, ...readMasterConfig(layout).port_assignments })),
    route("POST", "/ports/assign", ({ body }) => ({
      port: assignPort(layout, { ...portRequestIn(body), reserved: port() }),
      assigned: true,
    })),
    route("GET", "/services/status", () => readState(layout)),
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
    route("POST", "/queue/save", ({ body }) => {
      saveQueue(layout, { operations: operationsIn(body), rejected: [] });
      return { saved: true };
    }),
    route("GET", "/queue/current", () => readQueue(layout)),
    route("DELETE", "/queue/current", () => {
      saveQueue(layout, { operations: [], rejected: [] });
      return { deleted: true };
    }),
    route("POST", "/restart", () => {
      retire();
      return { restarting: true };
    }),
  ];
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

function operationsIn({ operations }: Table): unknown[] {
  if (!Array.isArray(operations)) throw new Refusal("operations must be an array of { type, target, source }");
  return operations.map((operation: Table, index) => {
    const fault = faultOfOperation(operation);
    if (fault) throw new Refusal(`operations[${index}]: ${fault}`);
    const { type, target, source } = operation;
    return type === "delete" ? { type, target } : { type, target, source };
  });
}
