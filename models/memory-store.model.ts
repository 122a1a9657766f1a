// The memory store under all four families of faults at once. It may lose nothing, not even to a damaged file.
import { defineModel } from "powercut";
import { anyOf } from "./cases";
import { agentCommands } from "./memory-store/agent";
import { checkerCommands } from "./memory-store/checkers";
import { DAMAGE_CASES } from "./memory-store/damage-cases";
import { emptyMemory, expectedView, keepsCheckpoints } from "./memory-store/expected";
import { open, view } from "./memory-store/system";
import { USE_CASES } from "./memory-store/use-cases";

export default defineModel({
  name: "memory-store",
  initial: emptyMemory,
  open,
  commands: (command) => ({
    ...agentCommands(command),
    ...checkerCommands(command),
    elsewhere: command(anyOf({ ...USE_CASES, ...DAMAGE_CASES })),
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
