// Ports, reported statuses and bad requests.
import { fc } from "powercut";
import { PORT, ask, call } from "./client";
import type { Client } from "./client";
import { WORKER } from "./root";
import type { Commands, Define, State } from "./root";

const FIRST_PORT = { extension: 5200, service: 5300 };
const name = fc.constantFrom("notes", "todos", "__proto__", "é/x");

/** Each with the status and a word of the error that it must get. None may change anything. */
const BAD_REQUESTS: Record<string, [method: string, path: string, body: string, status: number, cause: string]> = {
  cutJson: ["POST", "/ports/assign", '{"type":"extension","name":"a"', 400, "JSON"],
  noObject: ["POST", "/ports/assign", "null", 400, "object"],
  badType: ["POST", "/ports/assign", '{"type":"core","name":"a"}', 400, "type"],
  noName: ["POST", "/ports/assign", '{"type":"extension","name":""}', 400, "name"],
  noDot: ["POST", "/ports/assign", '{"type":"service","name":"notes"}', 400, "extension.service"],
  badFlag: ["POST", "/ports/assign", '{"type":"extension","name":"a","requires_port":0}', 400, "requires_port"],
  badStatus: ["POST", "/services/a/update-status", '{"pid":1,"status":"asleep"}', 400, "status"],
  badPid: ["POST", "/services/a/update-status", '{"pid":0}', 400, "pid"],
  badPort: ["POST", "/services/a/update-status", '{"port":65536}', 400, "port"],
  noChange: ["POST", "/services/a/update-status", "", 400, "at least one"],
  badEscape: ["POST", "/services/%ff/update-status", '{"pid":1}', 400, "percent"],
  noList: ["POST", "/queue/save", '{"operations":{}}', 400, "array"],
  escape: ["POST", "/queue/save", '{"operations":[{"type":"delete","target":"../core"}]}', 400, "target"],
  noSource: ["POST", "/queue/save", '{"operations":[{"type":"install","target":"a"}]}', 400, "source"],
  badOperation: ["POST", "/queue/save", '{"operations":[{"type":"move","target":"a","source":"b"}]}', 400, "type"],
  noService: ["POST", "/services/a.b/stop", "", 404, "a.b"],
  noPath: ["GET", "/ports/5200", "", 404, "/ports/5200"],
  badMethod: ["DELETE", "/ports", "", 405, "GET"],
};

export const portCommands = (command: Define): Commands => ({
  assign: command({
    args: {
      type: fc.constantFrom("extension", "service"),
      name,
      requires_port: fc.constantFrom(undefined, true, false),
    },
    run: (client, args) => call(client, "POST", "/ports/assign", { ...args, name: fullName(args) }),
    model: (state, args) => {
      const ports = state.ports[args.type];
      let port = ports.get(fullName(args)) ?? null;
      if (port === null && args.requires_port !== false) {
        port = FIRST_PORT[args.type];
        while ([...ports.values()].includes(port)) port += 1;
      }
      ports.set(fullName(args), port);
      return { port, assigned: true };
    },
  }),
  updateStatus: command({
    args: {
      name,
      change: fc.oneof(
        fc.record({ status: fc.constantFrom("running", "unhealthy", "stopped", "failed") }),
        fc.record({ pid: fc.constantFrom(1, 4242, null), port: fc.constantFrom(1, 65_535, null) }),
      ),
    },
    run: (client, { name, change }) =>
      call(client, "POST", `/services/${encodeURIComponent(name)}/update-status`, change),
    model: (state, { name, change }) => {
      state.statuses.set(name, { ...state.statuses.get(name), ...change });
      return { updated: true };
    },
  }),
  badRequest: command({
    args: { kind: fc.constantFrom(...Object.keys(BAD_REQUESTS)) },
    run: async (client, { kind }) => {
      const [method, path, body, , cause] = BAD_REQUESTS[kind]!;
      const { status, text } = await ask(client, method, path, body);
      return { status, namesCause: text.includes(cause) };
    },
    model: (_state, { kind }) => ({ status: BAD_REQUESTS[kind]![3], namesCause: true }),
  }),
});

const fullName = ({ type, name }: { type: string; name: string }): string =>
  type === "service" ? `${name}.api` : name;

interface PortsView {
  ports: unknown;
  statuses: Map<string, object>;
}

export async function viewPorts(client: Client): Promise<PortsView> {
  const { services } = await call<{ services: Record<string, object> }>(client, "GET", "/services/status");
  return {
    ports: await call(client, "GET", "/ports"),
    statuses: new Map(Object.entries(services).filter(([name]) => name !== WORKER)),
  };
}

export const expectedPorts = ({ ports, statuses }: State): PortsView => ({
  ports: {
    core: { supervisor: PORT },
    extensions: Object.fromEntries(ports.extension),
    services: Object.fromEntries(ports.service),
  },
  statuses,
});
