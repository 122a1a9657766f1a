// The oracle against a checker that tries every order of a whole history, and shares no code with it.
import type { Operation, Result } from "../types/history";
import { RandomSource } from "../types/random";
import { CUT, Recorder, coded, returned, threw } from "./testing/recorder";
import type { Model } from "./testing/recorder";

const HISTORIES = 1000;
const PROCESSES = 3;
const CLIENTS = 2;
const MAX_OPERATIONS = 8;
const NAMES = ["write", "read", "read", "add", "swap", "lock", "lock", "drift", "sample"] as const;
const WRONG_ANSWERS = [0, 1, 2, 3, undefined, "EBUSY", "EAGAIN", "EOOPS"];

interface Register {
  value: number;
  owner: number | null;
}
/** A string is the code of an error. */
type Answer = number | undefined | string;

interface Entry {
  name: (typeof NAMES)[number] | "exit";
  process: number;
  n: number;
  began: number;
  ended: number;
  answer?: Answer;
  cut?: boolean;
}

/** All that one call may do to a register with a lock, which dies with its owner. */
function moves(state: Register, { name, process, n }: Pick<Entry, "name" | "process" | "n">): [Register, Answer][] {
  const { value, owner } = state;
  const holding = (next: number) => ({ owner, value: next % 4 });
  switch (name) {
    case "write":
      return [[holding(n), undefined]];
    case "read":
      return [[state, value]];
    case "add":
      return [[holding(value + 1), value]];
    case "swap":
      return [[holding(n), value]];
    case "lock":
      return owner === null ? [[{ value, owner: process }, undefined]] : [[state, "EBUSY"]];
    case "drift":
      return [0, 1].map((by) => [holding(value + by), undefined]);
    case "sample":
      return [0, n].map((by) => [holding(value + by), by]);
    case "exit":
      return [[{ value, owner: owner === process ? null : owner }, undefined]];
  }
}

function linearizable(left: Entry[], state: Register): boolean {
  if (left.length === 0) return true;
  return left.some((entry) => {
    if (left.some((other) => other.ended < entry.began)) return false;
    const rest = left.filter((other) => other !== entry);
    if ((entry.cut || entry.answer === "EAGAIN") && linearizable(rest, state)) return true;
    return moves(state, entry).some(
      ([next, answer]) => (entry.cut || answer === entry.answer) && linearizable(rest, next),
    );
  });
}

const initial = (): Register => ({ value: 0, owner: null });

function follow(name: Entry["name"], state: Register, n: number, { process, choose }: any) {
  const [next, answer] = choose(moves({ ...state }, { name, process, n }));
  Object.assign(state, next);
  if (typeof answer === "string") throw coded(answer);
  return answer;
}

const MODEL: Model = {
  initial,
  commands: Object.fromEntries(
    NAMES.map((name) => [name, { model: (state, { n }, context) => follow(name, state, n, context) }]),
  ),
  onExit: (state, context) => follow("exit", state, 0, context),
  refusals: ["EAGAIN"],
  processes: PROCESSES,
};

/** What a correct register did under overlaps, refusals, kills and closes. */
function honestHistory(random: RandomSource): Entry[] {
  const entries: Entry[] = [];
  const underway = new Set<Entry>();
  const effective = new Set<Entry>();
  const operations = random.between(2, MAX_OPERATIONS);
  let [state, now] = [initial(), 0];
  const begin = (name: Entry["name"], process: number) => {
    entries.push({ name, process, n: random.between(1, 3), began: ++now, ended: Infinity });
    underway.add(entries.at(-1)!);
  };
  const end = (entry: Entry) => underway.delete(Object.assign(entry, { ended: ++now }));
  while (entries.length < operations || underway.size > 0) {
    const process = random.below(PROCESSES);
    const own = [...underway].filter((entry) => entry.process === process);
    const mayBegin = entries.length < operations && !own.some(({ name }) => name === "exit");
    if (mayBegin && random.chance(0.08)) {
      for (const entry of own) end(Object.assign(entry, { cut: true }));
      begin("exit", process);
    } else if (mayBegin && own.length < CLIENTS && random.chance(0.35)) begin(random.pick(NAMES), process);
    else if (own.length > 0) {
      const entry = random.pick(own);
      if (effective.has(entry)) end(entry);
      else if (entry.name !== "exit" && random.chance(0.1)) entry.answer = "EAGAIN";
      else [state, entry.answer] = random.pick(moves(state, entry));
      effective.add(entry);
    }
  }
  return entries;
}

function resultOf({ name, cut, answer }: Entry): Result {
  if (name === "exit") return { status: "exited", cause: "kill", guarantee: "durable" };
  return cut ? CUT : typeof answer === "string" ? threw(answer) : returned(answer);
}

function oracleAccepts(entries: Entry[]): boolean {
  const recorder = new Recorder(MODEL);
  const operations = new Map<Entry, Operation>();
  for (let now = 1; now <= 2 * entries.length; now++) {
    const entry = entries.find(({ began, ended }) => began === now || ended === now)!;
    if (entry.began === now) operations.set(entry, recorder.begin(entry.name, { n: entry.n }, entry.process));
    else recorder.end(operations.get(entry)!, resultOf(entry));
  }
  return recorder.failure === undefined;
}

/** Gives one call another answer, mostly one that it could have had in some state. */
function falsify(entries: Entry[], random: RandomSource) {
  const answered = entries.filter(({ name, cut }) => name !== "exit" && !cut);
  if (answered.length === 0) return;
  const entry = random.pick(answered);
  const elsewhere = { value: random.below(4), owner: random.pick([null, 0]) };
  entry.answer = random.chance(0.9) ? random.pick(moves(elsewhere, entry))[1] : random.pick(WRONG_ANSWERS);
}

test("it accepts exactly the histories that some order explains", () => {
  const seen = { accepted: 0, rejected: 0, reordered: 0, cut: 0, refused: 0 };
  for (let seed = 0; seed < HISTORIES; seed++) {
    const random = RandomSource.seeded(seed);
    const entries = honestHistory(random);
    const lies = random.below(4);
    for (let lie = 0; lie < lies; lie++) falsify(entries, random);
    const verdict = linearizable(entries, initial());
    if (oracleAccepts(entries) !== verdict || (lies === 0 && !verdict))
      throw new Error(`Seed ${seed} should give ${verdict}: ${JSON.stringify(entries)}`);

    const inOrderOfEnding = entries.map((entry) => ({ ...entry, began: entry.ended }));
    seen[verdict ? "accepted" : "rejected"] += 1;
    if (verdict && !linearizable(inOrderOfEnding, initial())) seen.reordered += 1;
    if (entries.some(({ cut }) => cut)) seen.cut += 1;
    if (entries.some(({ answer }) => answer === "EAGAIN")) seen.refused += 1;
  }
  expect(Math.min(seen.accepted, seen.rejected)).toBeGreaterThan(HISTORIES / 4);
  expect(Math.min(seen.reordered, seen.cut, seen.refused)).toBeGreaterThan(HISTORIES / 20);
});
