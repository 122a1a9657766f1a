// The oracle: the ISA read line by line, in BigInt, so that no result can lose a bit. It shares nothing with the
// machine that it judges. A machine here is plain data, as a model's state must be.

export interface Options {
  pause?: boolean;
  debug?: Record<string, number>;
  scratch?: readonly number[];
  maxTraceWords?: number;
}

export interface Plain {
  program: readonly unknown[];
  options: Options;
  /** Words that are not listed are 0. */
  scratch: Map<bigint, bigint>;
  memory: bigint[];
  trace: bigint[];
  pc: bigint;
  cycles: number;
  status: "running" | "paused" | "stopped";
}

export class Fault extends Error {
  bundle?: number;

  constructor(readonly code: string) {
    super(code);
  }
}

/** What a slot does, all of which waits for the end of its bundle. */
type Effect =
  | { to: "scratch" | "memory"; address: bigint; word: bigint }
  | { to: "trace" | "pc"; word: bigint }
  | { to: "status"; status: Plain["status"] };

interface View {
  S(address: bigint): bigint;
  M(address: bigint): bigint;
  machine: Plain;
}

/** A slot takes as many operands as its function has parameters after the first. */
type Semantics = (view: View, ...operands: bigint[]) => Effect[];

export const SCRATCH_WORDS = 1536n;
const LANES = [0n, 1n, 2n, 3n, 4n, 5n, 6n, 7n];
export const LIMITS: Record<string, number> = { alu: 12, valu: 6, load: 2, store: 2, flow: 1 };

export function fail(code: string): never {
  throw new Fault(code);
}

/** Runs `work`, and lays any fault at the door of one bundle. */
export function inBundle<Result>(bundle: number, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw Object.assign(error as Fault, { bundle });
  }
}

export const wrap = (x: bigint): bigint => BigInt.asUintN(32, x);
const divisor = (y: bigint): bigint => (y === 0n ? fail("div_by_zero") : y);
const set = (address: bigint, word: bigint): Effect => ({ to: "scratch", address, word: wrap(word) });
const store = (address: bigint, word: bigint): Effect => ({ to: "memory", address, word });
const jump = (word: bigint): Effect => ({ to: "pc", word });

const ARITHMETIC: Record<string, (x: bigint, y: bigint) => bigint> = {
  "+": (x, y) => x + y,
  "-": (x, y) => x - y,
  "*": (x, y) => x * y,
  "//": (x, y) => x / divisor(y),
  cdiv: (x, y) => (x + y - 1n) / divisor(y),
  "%": (x, y) => x % divisor(y),
  "^": (x, y) => x ^ y,
  "&": (x, y) => x & y,
  "|": (x, y) => x | y,
  "<<": (x, y) => (y >= 32n ? 0n : x * 2n ** y),
  ">>": (x, y) => (y >= 32n ? 0n : x / 2n ** y),
  "<": (x, y) => (x < y ? 1n : 0n),
  "==": (x, y) => (x === y ? 1n : 0n),
};

function arithmetic(lanes: bigint[]): Record<string, Semantics> {
  const entries = Object.entries(ARITHMETIC).map(([opcode, result]): [string, Semantics] => [
    opcode,
    ({ S }, d, a, b) => lanes.map((i) => set(d + i, result(S(a + i), S(b + i)))),
  ]);
  return Object.fromEntries(entries);
}

const ENGINES: Record<string, Record<string, Semantics>> = {
  alu: arithmetic([0n]),
  valu: {
    ...arithmetic(LANES),
    vbroadcast: ({ S }, d, a) => LANES.map((i) => set(d + i, S(a))),
    multiply_add: ({ S }, d, a, b, c) => LANES.map((i) => set(d + i, S(a + i) * S(b + i) + S(c + i))),
  },
  load: {
    const: (_view, d, imm) => [set(d, imm)],
    load: ({ S, M }, d, p) => [set(d, M(S(p)))],
    load_offset: ({ S, M }, d, p, off) => [set(d + off, M(S(p + off)))],
    vload: ({ S, M }, d, p) => LANES.map((i) => set(d + i, M(S(p) + i))),
  },
  store: {
    store: ({ S }, p, a) => [store(S(p), S(a))],
    vstore: ({ S }, p, a) => LANES.map((i) => store(S(p) + i, S(a + i))),
  },
  flow: {
    select: ({ S }, d, c, a, b) => [set(d, S(c) !== 0n ? S(a) : S(b))],
    vselect: ({ S }, d, c, a, b) => LANES.map((i) => set(d + i, S(c + i) !== 0n ? S(a + i) : S(b + i))),
    add_imm: ({ S }, d, a, imm) => [set(d, S(a) + imm)],
    coreid: (_view, d) => [set(d, 0n)],
    trace_write: ({ S }, a) => [{ to: "trace", word: S(a) }],
    jump: (_view, target) => [jump(target)],
    jump_indirect: ({ S }, a) => [jump(S(a))],
    cond_jump: ({ S }, c, target) => (S(c) !== 0n ? [jump(target)] : []),
    cond_jump_rel: ({ S, machine }, c, off) => (S(c) !== 0n ? [jump(machine.pc + 1n + off)] : []),
    halt: (_view) => [{ to: "status", status: "stopped" }],
    pause: ({ machine }) => (machine.options.pause ? [{ to: "status", status: "paused" }] : []),
  },
};

const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : fail("bad_program"));

function integer(operand: unknown): bigint {
  return typeof operand === "bigint" || Number.isInteger(operand) ? BigInt(operand as number) : fail("bad_operands");
}

export function evaluateEngine(view: View, engine: string, slots: unknown): Effect[] {
  if (!Object.hasOwn(ENGINES, engine)) fail("unknown_engine");
  if (list(slots).length > LIMITS[engine]!) fail("slot_limit");
  return list(slots).flatMap((slot) => {
    const [opcode, ...operands] = list(slot);
    if (typeof opcode !== "string" || !Object.hasOwn(ENGINES[engine]!, opcode)) fail("unknown_op");
    const semantics = ENGINES[engine]![opcode]!;
    if (operands.length !== semantics.length - 1) fail("bad_operands");
    return semantics(view, ...operands.map(integer));
  });
}

function evaluateDebug({ S, machine }: View, slots: unknown): Effect[] {
  const table = machine.options.debug;
  if (table === undefined) return [];
  for (const slot of list(slots)) {
    const [opcode, ...operands] = list(slot);
    if (opcode !== "compare" && opcode !== "vcompare") continue;
    if (operands.length !== 2) fail("bad_operands");
    const address = integer(operands[0]);
    const keys = opcode === "compare" ? [operands[1]] : operands[1];
    if (!Array.isArray(keys) || (opcode === "vcompare" && keys.length !== LANES.length)) fail("bad_operands");
    for (const key of keys) {
      const parts = Array.isArray(key) ? key : [key];
      if (parts.some((part) => !["string", "number"].includes(typeof part))) fail("bad_operands");
    }
    keys.forEach((key, i) => {
      if (!Object.hasOwn(table, key) || S(address + BigInt(i)) !== BigInt(table[key]!)) fail("debug_mismatch");
    });
  }
  return [];
}

function execute(machine: Plain, bundle: unknown): void {
  const inScratch = (address: bigint): bigint =>
    address >= 0n && address < SCRATCH_WORDS ? address : fail("scratch_out_of_range");
  const inMemory = (address: bigint): number =>
    address < machine.memory.length ? Number(address) : fail("mem_out_of_range");
  const view: View = {
    S: (address) => machine.scratch.get(inScratch(address)) ?? 0n,
    M: (address) => machine.memory[inMemory(address)]!,
    machine,
  };
  if (typeof bundle !== "object" || bundle === null || Array.isArray(bundle)) fail("bad_program");
  const effects = Object.entries(bundle).flatMap(([engine, slots]) =>
    engine === "debug" ? evaluateDebug(view, slots) : evaluateEngine(view, engine, slots),
  );

  // The faults that only the commit finds, in their order. Nothing has changed yet.
  for (const effect of effects) if (effect.to === "scratch") inScratch(effect.address);
  for (const effect of effects) if (effect.to === "memory") inMemory(effect.address);
  for (const effect of effects) {
    if (effect.to === "pc" && effect.word < 0n) fail("pc_out_of_range");
    if (effect.to === "trace" && machine.trace.length === machine.options.maxTraceWords) fail("trace_limit");
  }

  machine.pc += 1n;
  for (const effect of effects) {
    if (effect.to === "scratch") machine.scratch.set(effect.address, effect.word);
    else if (effect.to === "memory") machine.memory[Number(effect.address)] = effect.word;
    else if (effect.to === "trace") machine.trace.push(effect.word);
    else if (effect.to === "status") machine.status = effect.status;
    else machine.pc = effect.word;
  }
  if (Object.keys(bundle).some((engine) => engine !== "debug")) machine.cycles += 1;
}

export function boot(
  program: readonly unknown[],
  mem: readonly number[],
  { scratch = [], ...options }: Options = {},
): Plain {
  const words = new Map(scratch.map((word, address) => [BigInt(address), BigInt(word)]));
  return { program, options, scratch: words, memory: mem.map(BigInt), trace: [], pc: 0n, cycles: 0, status: "running" };
}

export function copyOf(machine: Plain): Plain {
  return { ...machine, scratch: new Map(machine.scratch), memory: [...machine.memory], trace: [...machine.trace] };
}

/** Runs at most `bundles` bundles. */
export function step(machine: Plain, bundles: number): Plain["status"] {
  if (machine.status === "paused") machine.status = "running";
  for (let done = 0; done < bundles && machine.status === "running" && machine.pc < machine.program.length; done++) {
    inBundle(Number(machine.pc), () => execute(machine, machine.program[Number(machine.pc)]));
  }
  if (machine.status === "running" && machine.pc >= machine.program.length) machine.status = "stopped";
  return machine.status;
}

export function run(machine: Plain, maxSteps = Infinity): Plain["status"] {
  if (step(machine, maxSteps) !== "running") return machine.status;
  return inBundle(Number(machine.pc), () => fail("step_limit"));
}

/** What `runProgram` must return. */
export function interpret(program: readonly unknown[], mem: readonly number[], maxSteps?: number) {
  const machine = boot(program, mem);
  run(machine, maxSteps);
  const scratch = Array.from({ length: Number(SCRATCH_WORDS) }, (_, at) =>
    Number(machine.scratch.get(BigInt(at)) ?? 0),
  );
  return { mem: machine.memory.map(Number), scratch, cycles: machine.cycles, trace: machine.trace.map(Number) };
}
