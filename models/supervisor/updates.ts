// The update queue and config sync, judged by what is in the extensions' folders.
import { readFileSync, readdirSync } from "node:fs";
import { fc } from "powercut";
import type { ModelContext, Outcome } from "powercut";
import { call, nextInstance } from "./client";
import type { Client } from "./client";
import { MASTER_SEARCH_TOOL, release } from "./root";
import type { Commands, Define, Operation, State } from "./root";

const target = fc.constantFrom("notes", "__proto__");
const source = fc.constantFrom("releases/1", "releases/2", "releases/none");
const operation = fc.oneof(
  // Most operations drawn at random are set aside. This one is usually carried out, and has the most to lose.
  { weight: 2, arbitrary: fc.constant<Operation>({ type: "update", target: "notes", source: "releases/1" }) },
  fc.record({ type: fc.constant("update"), target, source }),
  fc.record({ type: fc.constant("install"), target, source }),
  fc.record({ type: fc.constant("delete"), target }),
);

export const updateCommands = (command: Define): Commands => ({
  saveQueue: command({
    args: { operations: fc.array(operation, { maxLength: 3 }) },
    run: (client, { operations }) =>
      operations.length > 0
        ? call(client, "POST", "/queue/save", { operations })
        : call(client, "DELETE", "/queue/current"),
    accept: (state, { operations }, outcome, context) => {
      allowForUnseenRestart(state, outcome, context);
      [state.queue, state.rejected] = [operations, []];
      return isReply(outcome, operations.length > 0 ? { saved: true } : { deleted: true });
    },
  }),
  restart: command({
    when: (state) => state.queue.length > 0,
    run: async (client) => {
      [client.instance] = await Promise.all([nextInstance(client), call(client, "POST", "/restart")]);
      await requireQueueApplied(client);
    },
    model: (state) => applyQueue(state),
  }),
  syncConfigs: command({
    run: (client) => call(client, "POST", "/config/sync"),
    accept: (state, _args, outcome, context) => {
      allowForUnseenRestart(state, outcome, context);
      for (const [name, { config }] of state.installed) {
        // Each file is promised to be old or new, but not all of them together.
        if (outcome.status === "unknown" && context.choose([true, false])) continue;
        const { enabled, source, theme = config.theme } = state.registered.get(name)!;
        Object.assign(config, { enabled, source, theme, tool_configs: { search: MASTER_SEARCH_TOOL, print: {} } });
      }
      return isReply(outcome, { success: true, synced: [...state.installed.keys()].sort(), skipped: ["mail"] });
    },
  }),
});

const isReply = (outcome: Outcome<unknown>, expected: object): boolean =>
  outcome.status === "unknown" ||
  (outcome.status === "returned" && JSON.stringify(outcome.value) === JSON.stringify(expected));

/** A request whose reply is unknown may have reached a new supervisor, which had applied the queue, or a part of it. */
function allowForUnseenRestart(state: State, outcome: Outcome<unknown>, { choose }: ModelContext): void {
  if (outcome.status === "unknown") applyQueue(state, choose([...state.queue.keys(), state.queue.length]));
}

export function applyQueue(state: State, count = state.queue.length): void {
  const ordered = ["delete", "install", "update"].flatMap((type) => state.queue.filter((each) => each.type === type));
  state.queue = ordered.slice(count);
  for (const each of ordered.slice(0, count)) {
    const { type, target, source } = each;
    if (source === undefined) {
      state.installed.delete(target);
      state.registered.delete(target);
    } else if (source === "releases/none" || state.installed.has(target) === (type === "install")) {
      state.rejected.push(each);
    } else {
      state.installed.set(target, release(source.slice(-1)));
      state.registered.set(target, { enabled: true, ...state.registered.get(target), source });
    }
  }
}

interface StoredQueue {
  operations: Operation[];
  rejected: { operation: Operation }[];
}

/** After an I/O error the supervisor may start with operations still queued. At no other time is this throw allowed. */
export async function requireQueueApplied(client: Client): Promise<Client> {
  const { operations } = await call<StoredQueue>(client, "GET", "/queue/current");
  if (operations.length > 0) throw new Error("the supervisor started without applying its queue");
  return client;
}

interface ExtensionsView {
  extensions: Map<string, object>;
  queue: Operation[];
  rejected: Operation[];
}

export async function viewExtensions(client: Client): Promise<ExtensionsView> {
  const folder = `${client.root}/extensions`;
  const extensions = new Map<string, object>();
  for (const name of readdirSync(folder).filter((name) => name !== "mail")) {
    extensions.set(name, {
      code: readFileSync(`${folder}/${name}/lib/code.js`, "utf8"),
      config: JSON.parse(readFileSync(`${folder}/${name}/config.json`, "utf8")),
    });
  }
  // Asked last, since the reply also proves that no new supervisor was at work in the folder meanwhile.
  const { operations, rejected } = await call<StoredQueue>(client, "GET", "/queue/current");
  return { extensions, queue: operations, rejected: rejected.map(({ operation }) => operation) };
}

export const expectedExtensions = ({ installed, queue, rejected }: State): ExtensionsView => ({
  extensions: installed,
  queue,
  rejected,
});
