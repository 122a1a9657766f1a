// A long-lived CLI as the system under test. `open` starts it as a child process, and every command is a request
// through the public driver. Either process may be killed, or paused until a request times out.
import { defineModel, fc, type ModelContext } from "powercut";
import * as api from "../src/systems/engine-cli";
import { MAX_STEPS, createEngine, idOf, onEngine, refused, type State } from "./engine-cli/expected";
import { instrumented, memory, options, program, registers } from "./kernel/programs";

const TIMEOUT_MS = 1000;
const MAX_PAUSE_MS = 3000;
/** Longer than all the pauses of a run. */
const LONG_TIMEOUT_MS = 60_000;
const PATIENT = { timeoutMs: LONG_TIMEOUT_MS };
const OBSERVED = [1, 2];

/** JSON has no BigInt. */
const jsonProgram = fc
  .oneof({ arbitrary: program, weight: 3 }, instrumented)
  .map((bundles) => JSON.stringify(bundles, (_key, value) => (typeof value === "bigint" ? Number(value) : value)))
  .map((json): unknown[] => JSON.parse(json));
const design = fc
  .tuple(fc.record({ program: jsonProgram, mem: memory, scratch: registers }), options)
  .map(([image, { maxTraceWords, ...switches }]) => ({ ...image, ...switches, max_trace_words: maxTraceWords }));
const engine = fc.oneof(fc.constant(1), fc.integer({ min: 1, max: 3 }));
const steps = fc.oneof(fc.constant(undefined), fc.nat(4), fc.constantFrom(-1, MAX_STEPS, MAX_STEPS + 1));

/** A reply, or a timeout. A death is thrown, which the engine allows only if it has killed the child. */
async function settle(request: Promise<api.Reply<api.EngineReply>>): Promise<object> {
  try {
    const { body, stderr } = await request;
    if (stderr !== "") return { body, stderr };
    return body.status === "error" ? refused(body.error_code, body.kind) : body;
  } catch (error) {
    if (error instanceof api.DriverError && error.code === "TIMEOUT") return { timeout: { sent: error.sent } };
    throw error;
  }
}

/** A request that took long enough may have timed out. If it was sent, the CLI carries it out all the same. */
function orTimeout({ time, choose }: ModelContext, carryOut: () => object): object {
  const outcome = time.latest - time.earliest < TIMEOUT_MS - 1 ? "answered" : choose(["answered", "sent", "unsent"]);
  if (outcome === "unsent") return { timeout: { sent: false } };
  const reply = carryOut();
  return outcome === "sent" ? { timeout: { sent: true } } : reply;
}

export default defineModel({
  name: "engine-cli",
  initial: (): State => ({ engines: [] }),
  open: () =>
    new api.CliDriver(process.execPath, [api.ENGINE_CLI, "--max-steps", `${MAX_STEPS}`], {
      timeoutMs: TIMEOUT_MS,
      graceMs: LONG_TIMEOUT_MS,
    }),
  async close(cli) {
    const { code, signal } = await cli.close();
    if (code !== 0) throw new Error(`the CLI ended with ${signal ?? code}`);
  },
  // Engines live in the CLI's memory.
  onExit: (state) => void (state.engines = []),
  commands(command) {
    const onOne = (name: string) =>
      command({
        args: { engine },
        run: (cli, { engine }) => settle(cli.send(name, { engine_id: idOf(engine) })),
        model: (state, { engine }, context) => orTimeout(context, () => onEngine(state, name, engine)),
      });
    return {
      create_engine: command({
        args: { design },
        run: (cli, { design }) => settle(cli.send("create_engine", design)),
        model: (state, { design }, context) => orTimeout(context, () => createEngine(state, design)),
      }),
      // Restarts are frequent and take the engines with them, so single requests seldom get this far.
      createAndRun: command({
        args: { design, steps },
        async run(cli, { design, steps }) {
          const { body } = await cli.send<{ result: object }>("create_engine", design, PATIENT);
          const first = await settle(cli.send("run_mission", { ...body.result, steps }, PATIENT));
          const second = await settle(cli.send("run_mission", body.result, PATIENT));
          return [first, second, await settle(cli.send("get_state", body.result, PATIENT))];
        },
        model(state, { design, steps }) {
          createEngine(state, design);
          const ask = (name: string, steps?: number) => onEngine(state, name, state.engines.length, steps);
          return [ask("run_mission", steps), ask("run_mission"), ask("get_state")];
        },
      }),
      run_mission: command({
        args: { engine, steps },
        run: (cli, { engine, steps }) => settle(cli.send("run_mission", { engine_id: idOf(engine), steps })),
        model: (state, { engine, steps }, context) =>
          orTimeout(context, () => onEngine(state, "run_mission", engine, steps)),
      }),
      get_state: onOne("get_state"),
      get_metrics: onOne("get_metrics"),
      destroy_engine: onOne("destroy_engine"),
    };
  },
  observe: {
    run: (cli) => Promise.all(OBSERVED.map((at) => settle(cli.send("get_state", { engine_id: idOf(at) }, PATIENT)))),
    model: (state) => OBSERVED.map((at) => onEngine(state, "get_state", at)),
  },
  sometimes: {
    "an engine outlives an older one": ({ engines }) => !engines[0] && engines.some(Boolean),
    "a mission leaves a trace": ({ engines }) => engines.some((engine) => engine?.machine.trace.length),
  },
  survives: { kill: "durable", clock: { pauseMs: MAX_PAUSE_MS } },
  timing: { scalesMs: [TIMEOUT_MS] },
});
