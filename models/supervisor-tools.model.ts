// The tools that the supervisor offers over MCP, while extensions come, change and go, and any of its processes is killed.
import { defineModel, fc } from "powercut";
import { call, close, nextInstance, open } from "./supervisor/client";
import type { Client } from "./supervisor/client";
import { MCP_PORT, ask } from "./supervisor-tools/mcp";
import { FILES, INPUT_SCHEMA, initial, offered } from "./supervisor-tools/root";
import type { Release, State } from "./supervisor-tools/root";

const INVALID_PARAMS = -32602;

interface CallResult {
  isError: boolean;
  content: { text: string }[];
}

const extension = fc.constantFrom("notes", "mail");
const release = fc.constantFrom<Release>("one", "two");
const tool = fc.constantFrom("greet", "count", "erase");

async function apply(client: Client, operation: object): Promise<void> {
  await call(client, "POST", "/queue/save", { operations: [operation] });
  [client.instance] = await Promise.all([nextInstance(client), call(client, "POST", "/restart")]);
}

async function listed(client: Client): Promise<Map<string, object>> {
  const { result, error } = await ask<{ tools: { name: string }[] }>(client, "tools/list");
  if (!result) throw new Error(`tools/list gave ${JSON.stringify(error)}`);
  const tools = new Map(result.tools.map(({ name, ...rest }) => [name, rest]));
  if (tools.size < result.tools.length) throw new Error("a tool is listed twice");
  return tools;
}

const expectedList = (state: State): Map<string, object> =>
  new Map(
    [...offered(state)].map(([name, { release }]) => [name, { description: release, inputSchema: INPUT_SCHEMA }]),
  );

export default defineModel({
  name: "supervisor-tools",
  nightly: true,
  files: FILES,
  initial,
  open: ({ dir }) => open(dir, MCP_PORT),
  close: async (client) => void (await close(client)),
  commands: (command) => ({
    installOrUpdate: command({
      args: { extension, release },
      pick: ({ installed }, { extension }) => (extension in installed ? "update" : "install"),
      run: (client, { extension, release }, { picked }) =>
        apply(client, { type: picked, target: extension, source: `releases/${release}` }),
      model({ installed }, { extension, release }, { picked }) {
        // After a fault it may be open whether the extension is there, and the wrong operation is set aside.
        if (picked !== (extension in installed ? "update" : "install")) return;
        installed[extension] = { enabled: true, ...installed[extension], release };
      },
    }),
    remove: command({
      args: { extension },
      when: ({ installed }, { extension }) => extension in installed,
      run: (client, { extension }) => apply(client, { type: "delete", target: extension }),
      model: ({ installed }, { extension }) => void delete installed[extension],
    }),
    enable: command({
      args: { extension, enabled: fc.boolean() },
      when: ({ installed }, { extension }) => extension in installed,
      run: (client, { extension, enabled }) => call(client, "PUT", `/extensions/${extension}`, { enabled }),
      model({ installed }, { extension, enabled }) {
        installed[extension]!.enabled = enabled;
        return { saved: true };
      },
    }),
    expose: command({
      args: { tool, enabled_in_mcp: fc.boolean() },
      run: (client, { tool, enabled_in_mcp }) => call(client, "PUT", `/tools/${tool}`, { enabled_in_mcp }),
      model({ exposed }, { tool, enabled_in_mcp }) {
        exposed[tool] = enabled_in_mcp;
        return { saved: true };
      },
    }),
    list: command({ run: listed, model: expectedList }),
    callTool: command({
      args: { tool, n: fc.constantFrom<unknown>(1, 2, "three") },
      async run(client, { tool, n }) {
        const params = { name: tool, arguments: { n } };
        const { result, error } = await ask<CallResult>(client, "tools/call", params);
        if (!result?.isError) return result?.content ?? error?.code;
        const text = result.content[0]?.text ?? "";
        // Only a fault, such as a kill of the tool's process, can explain another error.
        if (!text.startsWith(`${tool} was not run`)) throw new Error(text);
        return "bad input";
      },
      model(state, { tool, n }) {
        const found = offered(state).get(tool);
        if (!found) return INVALID_PARAMS;
        if (typeof n !== "number") return "bad input";
        return [{ type: "text", text: `${tool} ${found.extension} ${found.release} ${n}` }];
      },
    }),
  }),
  observe: { run: listed, model: expectedList },
  invariant({ processes }) {
    const servers = processes.filter(({ argv }) => argv.includes("mcp_server"));
    if (servers.length > 1) throw new Error(`${servers.length} MCP servers are running`);
  },
  survives: { kill: "durable", powerLoss: "durable" },
  timing: { scalesMs: [1000] },
});
