// Ports, and the statuses that services report.
import { fc } from "powercut";
import { PORT, call } from "./client";
import type { Client, Statuses } from "./client";
import { WORKER } from "./root";
import type { Commands, Define, State } from "./root";

const FIRST_PORT = { extension: 5200, service: 5300 };
const name = fc.constantFrom("notes", "todos", "__proto__", "é/x");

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
});

const fullName = ({ type, name }: { type: string; name: string }): string =>
  type === "service" ? `${name}.api` : name;

interface PortsView {
  ports: unknown;
  statuses: Map<string, object>;
}

export async function viewPorts(client: Client, services: Statuses): Promise<PortsView> {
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
