// supervisor/state.json: what is known of each service. Its pids are for people to read, and are never signalled.
import { isTable, own, readOrSetAside, writeTable } from "./files";
import type { Layout, Table } from "./files";

export const STATUSES = ["running", "unhealthy", "stopped", "failed"] as const;

export interface ServiceState {
  pid?: number | null;
  port?: number | null;
  status?: (typeof STATUSES)[number];
  /** False once it has failed or was stopped by hand: then a new supervisor does not start it. */
  autostart?: boolean;
}

export interface State {
  services: Table<ServiceState>;
}

const faultOf = ({ services }: Table): string | undefined =>
  isTable(services) && Object.values(services).every(isTable) ? undefined : "services is not an object of objects";

export function readState(layout: Layout): State {
  const stored = readOrSetAside(layout.state, faultOf) as State | undefined;
  if (stored) return stored;
  const empty = { services: {} };
  writeTable(layout.state, empty);
  return empty;
}

export function mergeState(layout: Layout, name: string, change: ServiceState): void {
  const state = readState(layout);
  state.services = { ...state.services, [name]: { ...own(state.services, name), ...change } };
  writeTable(layout.state, state);
}
