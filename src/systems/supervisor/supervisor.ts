// One life of the supervisor: it clears up after the last, applies the queue, serves the API and runs the services.
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { basename, dirname, join } from "node:path";
import { syncDirectory } from "../atomic-write";
import { coreLaunchers, coreLayoutOf } from "./core/services";
import { createTokenIfNew } from "./core/token";
import { Refusal, codeOf, isMissing, log, messageOf } from "./errors";
import { CONFIG_FILE, enabledExtensions, installedExtensions, servicesOf } from "./extensions";
import type { ServiceDefinition } from "./extensions";
import { layoutOf, newToken, own, settleFolder } from "./files";
import type { Layout, Table } from "./files";
import { relayRedacted } from "./keys/relay";
import { environmentWith, settleKeys, usableKeys } from "./keys/store";
import { evict, launch } from "./launches";
import { assignPort, createMasterConfigIfNew, readMasterConfig } from "./master-config";
import { HOST } from "./options";
import type { Settings } from "./options";
import { routesOf } from "./routes";
import { serve } from "./server";
import { Service } from "./service";
import type { Launcher } from "./service";
import { mergeState, readState } from "./state";
import { applyQueue } from "./updates";

export interface Supervisor {
  port: number;
  /** Tells this life from every other, as a pid cannot. Each reply has it as `x-supervisor-instance`. */
  instance: string;
  /** Stops the services and the server. */
  stop(): Promise<void>;
}

/**
 * The caller must be the only supervisor of the root. `retire` is called when a client asks for a restart. `signal` cuts a
 * download short, and leaves its operation queued.
 */
export async function startSupervisor(
  options: Settings,
  retire: () => void,
  signal?: AbortSignal,
): Promise<Supervisor> {
  const layout = layoutOf(options.root);
  await evict(layout.run, "service", options.graceMs);
  await recoverFiles(layout, signal);
  const core = await coreLaunchers(layout, options);

  const instance = newToken();
  const services = new Map<string, Service>();
  let { port } = options;
  let stopping = false;
  const service = (name: string): Service => {
    if (stopping) throw new Refusal("the supervisor is stopping. Try again once it is back", 503);
    const found = services.get(name);
    if (!found) throw new Refusal(`no enabled extension declares the service ${name}`, 404);
    return found;
  };
  const headers = { "x-supervisor-instance": instance, "x-supervisor-pid": String(process.pid) };
  const corePorts = (): Table<number> => Object.fromEntries(core.map((each) => [each.name, each.port]));
  const { timeoutMs, toolTimeoutMs } = options;
  const routes = routesOf({ layout, toolTimeoutMs, port: () => port, corePorts, service, retire });
  const server = serve(routes, { headers, timeoutMs });
  try {
    await once(server.listen(port, HOST), "listening");
  } catch (error) {
    if (codeOf(error) !== "EADDRINUSE" && codeOf(error) !== "EACCES") throw error;
    throw new Refusal(`cannot listen on ${HOST}:${port} (${codeOf(error)}). Choose another --port`);
  }
  server.on("error", (error) => log(messageOf(error)));
  ({ port } = server.address() as AddressInfo);

  const stop = async (): Promise<void> => {
    stopping = true;
    await Promise.all([...services.values()].map((each) => each.shutDown()));
    server.close();
  };
  try {
    const due = [...loadServices(layout, { ...options, port }, services), ...loadCore(layout, options, core, services)];
    await Promise.all(due.map((each) => each.restart()));
  } catch (error) {
    await stop();
    throw error;
  }
  return { port, instance, stop };
}

/** What a killed supervisor left visible is made durable before anything is built on it. */
async function recoverFiles(layout: Layout, signal: AbortSignal | undefined): Promise<void> {
  const core = dirname(layout.masterConfig);
  for (const folder of [core, layout.extensions]) mkdirSync(folder, { recursive: true });
  settleKeys(layout);
  syncDirectory(layout.extensions);
  settleFolder(core, [basename(layout.masterConfig), basename(layout.queue), basename(layout.token)]);
  settleFolder(dirname(layout.state), [basename(layout.state), basename(layout.coreState)]);
  createMasterConfigIfNew(layout);
  createTokenIfNew(layout);
  await applyQueue(layout, signal);
  for (const name of installedExtensions(layout)) {
    try {
      settleFolder(join(layout.extensions, name), [CONFIG_FILE]);
    } catch (error) {
      // A symbolic link that leads nowhere, or round in a circle.
      if (!isMissing(error) && codeOf(error) !== "ELOOP") throw error;
    }
  }
}

/** Fills `services`, and gives those that are to be started. */
function loadServices(layout: Layout, options: Settings, services: Map<string, Service>): Service[] {
  const config = readMasterConfig(layout);
  const state = readState(layout).services;
  const due = new Map<string, Service>();
  for (const definition of enabledExtensions(layout, config).flatMap((extension) => servicesOf(layout, extension))) {
    const { name, requiresPort } = definition;
    let port = own(config.port_assignments.services, name);
    try {
      if (port === undefined || (port === null && requiresPort))
        port = assignPort(layout, { kind: "services", name, requiresPort, reserved: options.port });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      log(`${name} is not started: ${error.message}`);
      continue;
    }
    const service = new Service(launcherOf(layout, definition, requiresPort ? port : null), layout, options);
    services.set(name, service);
    if (own(state, name)?.autostart !== false) due.set(name, service);
  }
  // Services that were running under a supervisor that crashed, and have been disabled or deleted since.
  for (const [name, { autostart, status }] of Object.entries(state)) {
    if (autostart && status !== "stopped" && !due.has(name)) mergeState(layout, name, { pid: null, status: "stopped" });
  }
  return [...due.values()];
}

function launcherOf(layout: Layout, definition: ServiceDefinition, port: number | null): Launcher {
  const { name, healthCheck, folder, entry } = definition;
  return {
    name,
    healthCheck,
    async start() {
      const keys = usableKeys(layout);
      const env = { ...environmentWith(keys), PORT: port?.toString() };
      // With nothing to hide it writes straight to the output, which outlives a supervisor that is killed.
      const output = Object.keys(keys).length > 0 ? "pipe" : "inherit";
      const started = launch(layout.run, "service", [name, folder, entry], { env, stdio: ["ignore", output, output] });
      relayRedacted(started.child, () => keys);
      return { port, started };
    },
  };
}

/** As `loadServices` does. */
function loadCore(
  layout: Layout,
  options: Settings,
  core: readonly Launcher[],
  services: Map<string, Service>,
): Service[] {
  const coreLayout = coreLayoutOf(layout);
  return core.flatMap((launcher) => {
    const service = new Service(launcher, coreLayout, options);
    services.set(launcher.name, service);
    return own(readState(coreLayout).services, launcher.name)?.autostart === false ? [] : service;
  });
}
