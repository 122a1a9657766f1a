// The memory store under all four families of faults at once. It may lose nothing, not even to a damaged file.
import { defineModel } from "powercut";
import { agentCommands } from "./memory-store/agent";
import { emptyMemory, expectedView, keepsCheckpoints } from "./memory-store/expected";
import { open, view } from "./memory-store/system";
import { verifierCommands } from "./memory-store/verifier";

export default defineModel({
  name: "memory-store",
  initial: emptyMemory,
  open,
  commands: (command) => ({
    ...agentCommands(command),
    ...verifierCommands(command),
    // Which checkpoint the damage hits cannot be predicted, so this result is judged, not compared.
    checkpoints: command({
      run: (system) => system.store.checkpoints(),
      accept: (memory, _args, outcome) =>
        outcome.status === "unknown" || (outcome.status === "returned" && keepsCheckpoints(memory, outcome.value)),
    }),
  }),
  observe: { run: view, model: expectedView },
  survives: { kill: "durable", powerLoss: "durable", ioError: "durable", corruption: { rollback: 0 } },
});
