// The supervisor in an empty root, where faults also strike while it creates its files.
import { defineModel } from "powercut";
import { close, open, statusesOf } from "./client";
import { expectedPorts, portCommands, viewPorts } from "./ports";
import { emptyState } from "./root";
import { oneOfEach } from "./services";

export default defineModel({
  name: "supervisor-first-start",
  nightly: true,
  initial: emptyState,
  open: ({ dir }) => open(`${dir}/new root`),
  close,
  commands: portCommands,
  observe: { run: async (client) => viewPorts(client, await statusesOf(client)), model: expectedPorts },
  invariant: oneOfEach,
  survives: { kill: "durable", powerLoss: "durable", ioError: "durable", network: true },
  timing: { scalesMs: [1000] },
});
