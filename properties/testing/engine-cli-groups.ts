// The six groups of tests of the engine CLI. They use node:assert and the public driver alone, so that they run
// unchanged under Jest, on real children, and inside a scenario, on simulated ones. Each has one process throughout.
import assert from "node:assert/strict";
import { CliDriver, ENGINE_CLI } from "powercut/systems/engine-cli";

const TOP = 2 ** 32 - 1;

/** Traces mem[0], mem[0] - 1 and so on down to 1, and stores their sum in mem[1]. Takes 3 + 2 * mem[0] cycles. */
const COUNTDOWN = JSON.parse(`[
  { "load": [["load", 2, 0], ["const", 1, 1]] },
  { "alu": [] },
  { "alu": [["+", 3, 3, 2], ["-", 2, 2, 1]], "flow": [["trace_write", 2]] },
  { "flow": [["cond_jump_rel", 2, -2]] },
  { "store": [["store", 1, 3]] }
]`);

class Session {
  constructor(readonly cli: CliDriver) {}

  async ok(command: string, params?: object) {
    const { body, stderr } = await this.cli.send<any>(command, params);
    assert.deepEqual({ ...body, result: 0, stderr }, { status: "success", command, result: 0, stderr: "" });
    return body.result;
  }

  /** The error's code, followed by the kernel's if there is one. */
  async refusalOf(line: string) {
    const { body } = await this.cli.sendLine<any>(line);
    assert.equal(body.status, "error");
    assert.match(body.error, /\w+ \w+/);
    return [body.error_code, body.kind].join(" ").trim();
  }

  refusal(command: string, params?: unknown) {
    return this.refusalOf(JSON.stringify({ command, params }));
  }

  countdown(from: number) {
    return this.ok("create_engine", { program: COUNTDOWN, mem: [from, 0] });
  }
}

export const GROUPS: Record<string, (session: Session) => Promise<void>> = {
  async "parsing and routing"(session) {
    const deep = `{"command":"create_engine","params":{"mem":${"[".repeat(4000)}${"]".repeat(4000)}}}`;
    for (const [line, code] of [
      ["hello", "PARSE_ERROR"],
      ['{"command":"get_state",}', "PARSE_ERROR"],
      [`"${"é".repeat(5000)}"`, "PARSE_ERROR"],
      ["{}", "MISSING_COMMAND"],
      ["42", "MISSING_COMMAND"],
      ['{"command":"launch"}', "UNKNOWN_COMMAND"],
      ['{"command":"__proto__"}', "UNKNOWN_COMMAND"],
      ['\ufeff {"command":"get_state"}\r', "MISSING_PARAMETER"],
      [deep, "INVALID_PARAMETER bad_memory"],
    ] as const) {
      assert.equal(await session.refusalOf(line), code, line.slice(0, 40));
    }
    const engine = await session.ok("create_engine");
    for (const command of ["run_mission", "get_state", "get_metrics", "destroy_engine"]) {
      assert.equal((await session.ok(command, engine)).engine_id, "engine_001");
    }
  },

  async lifecycle(session) {
    const [first, second] = await Promise.all([session.countdown(1), session.countdown(2)]);
    assert.deepEqual([first, second], [{ engine_id: "engine_001" }, { engine_id: "engine_002" }]);
    await session.ok("destroy_engine", first);
    for (const command of ["destroy_engine", "run_mission", "get_state", "get_metrics"]) {
      assert.equal(await session.refusal(command, first), "ENGINE_NOT_FOUND");
    }
    assert.deepEqual(await session.countdown(3), { engine_id: "engine_003" });
    assert.deepEqual((await session.ok("get_state", second)).mem, [2, 0]);
  },

  async determinism(session) {
    const hashAfter = async (cli: Session, from: number, missions: (number | undefined)[]) => {
      const engine = await cli.countdown(from);
      for (const steps of missions) await cli.ok("run_mission", { ...engine, steps });
      const { state_hash } = await cli.ok("get_state", engine);
      assert.equal((await cli.ok("get_metrics", engine)).state_hash, state_hash);
      return state_hash;
    };
    const whole = await hashAfter(session, 9, [undefined]);
    assert.match(whole, /^[0-9a-f]{64}$/);
    assert.equal(await hashAfter(session, 9, [1, 0, 7, undefined]), whole);
    assert.equal(await inSession((other) => hashAfter(other, 9, [undefined])), whole);
    assert.notEqual(await hashAfter(session, 8, [undefined]), whole);
    assert.notEqual(await hashAfter(session, 9, [20]), whole);
  },

  async "numeric invariants"(session) {
    const opcodes = ["+", "-", "*", "//", "cdiv", "%", "^", "&", "|", "<<", ">>", "<"];
    const program = [{ alu: opcodes.map((opcode, index) => [opcode, 2 + index, 0, 1]) }];
    const results = async (x: number, y: number) => {
      const engine = await session.ok("create_engine", { program, scratch: [x, y] });
      await session.ok("run_mission", engine);
      return (await session.ok("get_state", engine)).scratch.slice(2);
    };
    assert.deepEqual(await results(TOP - 1, TOP), [TOP - 2, TOP, 2, 0, 1, TOP - 1, 1, TOP - 1, TOP, 0, 0, 1]);
    for (const x of [0, 2 ** 31, TOP]) {
      for (const y of [1, 31, 2 ** 31]) {
        const words = await results(x, y);
        assert.ok(words.every((word: number) => Number.isInteger(word) && word >= 0 && word <= TOP));
        const [, , , quotient = 0, , remainder = 0] = words;
        assert.equal(quotient * y + remainder, x);
      }
    }
  },

  async "error paths"(session) {
    const bystander = await session.countdown(5);
    await session.ok("run_mission", { ...bystander, steps: 4 });
    const before = await session.ok("get_metrics", bystander);
    for (const [command, params, code] of [
      ["run_mission", {}, "MISSING_PARAMETER"],
      ["run_mission", { engine_id: 1 }, "INVALID_PARAMETER"],
      ["run_mission", { ...bystander, steps: "2" }, "INVALID_PARAMETER bad_option"],
      ["run_mission", { ...bystander, step: 2 }, "INVALID_PARAMETER"],
      ["create_engine", { program: "x" }, "INVALID_PARAMETER bad_program"],
      ["create_engine", { mem: [2 ** 32] }, "INVALID_PARAMETER bad_memory"],
    ] as const) {
      assert.equal(await session.refusal(command, params), code);
    }
    for (const [last, kind] of [
      [{ flow: [["jump", 0]] }, "step_limit"],
      [{ alu: [["//", 0, 1, 1]] }, "div_by_zero"],
      [{ alu: [["+"]] }, "bad_operands"],
      [null, "bad_program"],
    ] as const) {
      const engine = await session.ok("create_engine", { program: [{ flow: [["add_imm", 0, 0, 1]] }, last] });
      const fresh = await session.ok("get_state", engine);
      assert.equal(await session.refusal("run_mission", engine), `INVALID_PARAMETER ${kind}`);
      assert.deepEqual(await session.ok("get_state", engine), fresh);
    }
    assert.deepEqual(await session.ok("get_metrics", bystander), before);
    assert.deepEqual(await session.countdown(1), { engine_id: "engine_006" });
  },

  async "state evolution"(session) {
    const engine = await session.countdown(3);
    const hashes = new Set();
    for (const [index, pc] of [1, 2, 3, 2, 3, 2, 3, 4, 5].entries()) {
      const expected = { ...engine, status: pc === 5 ? "stopped" : "running", pc, cycles: index + 1 };
      assert.deepEqual(await session.ok("run_mission", { ...engine, steps: 1 }), expected);
      hashes.add((await session.ok("get_state", engine)).state_hash);
    }
    assert.equal(hashes.size, 9);
    await session.ok("run_mission", engine);
    const { mem, trace, state_hash } = await session.ok("get_state", engine);
    assert.deepEqual({ mem, trace }, { mem: [3, 6], trace: [3, 2, 1] });
    assert.ok(hashes.has(state_hash));
    const metrics = { missions: 10, cycles: 9, bundles: 5, memory_words: 2, trace_words: 3 };
    assert.deepEqual(await session.ok("get_metrics", engine), { ...engine, ...metrics, state_hash });
  },
};

/** Gives `work` a process, which must last until it is closed. */
export async function inSession<Result>(work: (session: Session) => Promise<Result>) {
  const flags = ["--max-steps", "1000", "--max-line-bytes", "10000"];
  const cli = new CliDriver(process.execPath, [ENGINE_CLI, ...flags], { graceMs: 60_000 });
  const result = await work(new Session(cli)).finally(() => cli.close());
  assert.deepEqual(await cli.close(), { code: 0, signal: null });
  return result;
}
