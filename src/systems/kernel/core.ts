// Runs decoded bundles. Words are held as signed 32-bit integers, which V8 never boxes, and `>>> 0` gives the
// unsigned value where that matters. A bundle that fails changes nothing.
import { INSTRUCTION_WORDS, OP_BITS, type Decoded } from "./decode";
import { KernelError, type KernelErrorCode } from "./errors";
import { Op, SCRATCH_WORDS } from "./isa";

export type Status = "running" | "paused" | "stopped";

const OP_MASK = 2 ** OP_BITS - 1;
const WORD_BITS = 32;
/** A full bundle writes 84 words of scratch and 16 of memory. */
const MAX_QUEUED_WORDS = 84;

/** The writes of one bundle, held back so that all its reads see the words from before it. */
class WriteQueue {
  private readonly addresses = new Int32Array(MAX_QUEUED_WORDS);
  private readonly words = new Int32Array(MAX_QUEUED_WORDS);
  private length = 0;
  /** The first address that is out of range. That is a fault only once evaluation has found no other. */
  stray: number | undefined;

  constructor(private readonly target: Int32Array) {}

  add(address: number, word: number): void {
    if (address < 0 || address >= this.target.length) this.stray ??= address;
    this.addresses[this.length] = address;
    this.words[this.length++] = word;
  }

  commit(): void {
    for (let index = 0; index < this.length; index++) this.target[this.addresses[index]!] = this.words[index]!;
  }

  clear(): void {
    this.length = 0;
    this.stray = undefined;
  }
}

export class Core {
  pc = 0;
  cycles = 0;
  status: Status = "running";
  trace: number[] = [];
  readonly scratch = new Int32Array(SCRATCH_WORDS);

  private readonly scratchWrites = new WriteQueue(this.scratch);
  private readonly memoryWrites: WriteQueue;
  // What the bundle under way will do to pc, status and trace.
  private nextPc = 0;
  private nextStatus = this.status;
  private traced: number | undefined;

  constructor(
    private readonly code: Decoded,
    readonly memory: Int32Array,
    private readonly pauses: boolean,
    private readonly maxTraceWords: number,
  ) {
    this.memoryWrites = new WriteQueue(memory);
  }

  copy(): Core {
    const copy = new Core(this.code, this.memory.slice(), this.pauses, this.maxTraceWords);
    copy.scratch.set(this.scratch);
    return Object.assign(copy, { pc: this.pc, cycles: this.cycles, status: this.status, trace: [...this.trace] });
  }

  /** Runs until the machine stops or pauses, or for `steps` bundles. */
  advance(steps: number): void {
    if (this.status === "paused") this.status = "running";
    for (let left = steps; this.status === "running"; left--) {
      if (this.pc === this.code.costs.length) this.status = "stopped";
      else if (left === 0) return;
      else {
        this.evaluate();
        this.commit();
      }
    }
  }

  private evaluate(): void {
    const { instructions, starts } = this.code;
    this.scratchWrites.clear();
    this.memoryWrites.clear();
    this.nextPc = this.pc + 1;
    this.nextStatus = this.status;
    this.traced = undefined;
    const end = starts[this.pc + 1]!;
    for (let at = starts[this.pc]!; at < end; at += INSTRUCTION_WORDS) {
      const op: Op = instructions[at]! & OP_MASK;
      const lanes = instructions[at]! >> OP_BITS;
      const first = instructions[at + 1]!;
      const a = instructions[at + 2]!;
      const b = instructions[at + 3]!;
      for (let lane = 0; lane < lanes; lane++) {
        if (op > Op.DivideUp) this.evaluateOther(op, lane, first, a, b, instructions[at + 4]!);
        else this.scratchWrites.add(first + lane, this.calculate(op, this.read(a + lane), this.read(b + lane)));
      }
    }
  }

  private calculate(op: Op, x: number, y: number): number {
    switch (op) {
      case Op.Add:
        return (x + y) | 0;
      case Op.Xor:
        return x ^ y;
      case Op.ShiftLeft:
        return y >>> 0 < WORD_BITS ? x << y : 0;
      case Op.ShiftRight:
        return y >>> 0 < WORD_BITS ? (x >>> y) | 0 : 0;
      case Op.Multiply:
        return Math.imul(x, y);
      case Op.Less:
        return x >>> 0 < y >>> 0 ? 1 : 0;
      case Op.Equal:
        return x === y ? 1 : 0;
      case Op.And:
        return x & y;
      case Op.Or:
        return x | y;
      case Op.Subtract:
        return (x - y) | 0;
    }
    if (y === 0) this.fail("div_by_zero", "division by zero");
    if (op === Op.Remainder) return ((x >>> 0) % (y >>> 0)) | 0;
    // A quotient of two words is never so near a whole number that a double rounds it to one.
    const quotient = (x >>> 0) / (y >>> 0);
    return (op === Op.Divide ? quotient : Math.ceil(quotient)) | 0;
  }

  private evaluateOther(op: Op, lane: number, first: number, a: number, b: number, c: number): void {
    const writes = this.scratchWrites;
    switch (op) {
      case Op.Load:
        return writes.add(first + lane, this.load((this.read(a) >>> 0) + lane));
      case Op.Store:
        return this.memoryWrites.add((this.read(first) >>> 0) + lane, this.read(a + lane));
      case Op.Select:
        return writes.add(first + lane, this.read((this.read(a + lane) !== 0 ? b : c) + lane));
      case Op.Constant:
        return writes.add(first, a);
      case Op.Broadcast:
        return writes.add(first + lane, this.read(a));
      case Op.MultiplyAdd:
        return writes.add(first + lane, Math.imul(this.read(a + lane), this.read(b + lane)) + this.read(c + lane));
      case Op.AddImmediate:
        return writes.add(first, this.read(a) + b);
      case Op.CoreId:
        return writes.add(first, 0);
      case Op.Trace:
        this.traced = this.read(first) >>> 0;
        return;
      case Op.Jump:
        this.nextPc = first;
        return;
      case Op.JumpIndirect:
        this.nextPc = this.read(first) >>> 0;
        return;
      case Op.JumpIf:
        if (this.read(first) !== 0) this.nextPc = a;
        return;
      case Op.Halt:
        this.nextStatus = "stopped";
        return;
      case Op.Pause:
        if (this.pauses) this.nextStatus = "paused";
        return;
      case Op.Compare:
        if (this.read(first) === a) return;
        return this.fail(
          "debug_mismatch",
          `word ${first} is ${this.read(first) >>> 0}; the debug table has ${a >>> 0}`,
        );
      case Op.Fail:
        throw this.code.flawOf(this.pc).at(this.pc);
    }
  }

  private commit(): void {
    const { scratchWrites, memoryWrites, code } = this;
    if (scratchWrites.stray !== undefined) this.outsideScratch(scratchWrites.stray);
    if (memoryWrites.stray !== undefined) this.outsideMemory(memoryWrites.stray);
    if (this.nextPc < 0) this.fail("pc_out_of_range", `the jump to ${this.nextPc} lands before the first bundle`);
    if (this.traced !== undefined) this.appendToTrace(this.traced);
    scratchWrites.commit();
    memoryWrites.commit();
    this.cycles += code.costs[this.pc]!;
    this.pc = Math.min(this.nextPc, code.costs.length);
    this.status = this.nextStatus;
  }

  private appendToTrace(word: number): void {
    if (this.trace.length === this.maxTraceWords) {
      this.fail("trace_limit", `the trace is full at ${this.maxTraceWords} words: trace less, or raise maxTraceWords`);
    }
    this.trace.push(word);
  }

  private read(address: number): number {
    return this.scratch[address] ?? this.outsideScratch(address);
  }

  private load(address: number): number {
    return this.memory[address] ?? this.outsideMemory(address);
  }

  private outsideScratch(address: number): never {
    this.fail("scratch_out_of_range", `address ${address} is outside the ${SCRATCH_WORDS} words of scratch`);
  }

  private outsideMemory(address: number): never {
    this.fail("mem_out_of_range", `address ${address} is outside the ${this.memory.length} words of memory`);
  }

  private fail(code: KernelErrorCode, message: string): never {
    throw new KernelError(code, message, this.pc);
  }
}
