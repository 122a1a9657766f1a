import type { Survives } from "../spec/api";
import { BeyondLimits, UsageError } from "../types/errors";
import { CUT, FAILED, Recorder, coded, returned, threw } from "./testing/recorder";
import type { Model } from "./testing/recorder";

const ALL_DURABLE: Survives = { kill: "durable", powerLoss: "durable", ioError: "durable" };

/** A text to which letters are added, and a lock that dies with its owner. */
function store(survives = ALL_DURABLE, more: Partial<Model> = {}) {
  return new Recorder({
    initial: () => ({ text: "", owner: "" }),
    observe: { model: ({ text, owner }) => text + owner },
    onExit: (state, { process }) => void (state.owner === `@${process}` && (state.owner = "")),
    refusals: ["ELOCKED"],
    survives,
    ...more,
    commands: {
      add: { model: (state, { letter }) => void (state.text += letter) },
      read: { model: (state) => state.text },
      pop: {
        model: (state) => {
          if (state.text === "") throw coded("EEMPTY");
          state.text = state.text.slice(0, -1);
        },
      },
      lock: { model: (state, _args, { process }) => state.owner === "" && Boolean((state.owner = `@${process}`)) },
      ...more.commands,
    },
  });
}

const add = (recorder: Recorder, letters: string, result = returned()) =>
  [...letters].reduce((each, letter) => each.run("add", { letter }, result), recorder);
const views = ({ states }: Recorder) => states.map((state: any) => state.text + state.owner).sort();

describe("a command that returned", () => {
  test.each([
    ["ab", undefined],
    ["a", "lost-write"],
    ["abb", "wrong-state"],
    ["ba", "wrong-state"],
  ])("happened exactly once: %j after a kill gives %s", (view, kind) => {
    expect(add(store(), "ab").exit("kill").observe(view).failure?.kind).toBe(kind);
  });

  test("is done even if an error was injected into it", () => {
    const recorder = store();
    recorder.oracle.hear({ kind: "ioError", guarantee: "durable" });
    expect(views(add(recorder, "a").powerLoss())).toEqual(["a"]);
  });

  test("with a wrong result is named, with what was allowed", () => {
    expect(add(store(), "a").run("read", {}, returned("b")).failure).toMatchObject({
      kind: "wrong-result",
      headline: "read returned a wrong result",
      allowed: [{ value: "'a'" }],
      actual: "'b'",
    });
  });
});

describe("a command in flight at a crash", () => {
  const killed = () => add(add(store(), "a"), "b", CUT).exit("kill");

  test("happened wholly or not at all, and a failure says which assumption allows what", () => {
    expect(killed().observe("b").failure?.allowed).toEqual([
      { value: "'a'", when: "if add did not happen" },
      { value: "'ab'", when: "if add happened" },
    ]);
  });

  test("is never said to have both happened and not", () => {
    const assumptions = killed()
      .powerLoss()
      .observe("b")
      .failure?.allowed.map(({ when }) => when);
    expect(assumptions).toHaveLength(2);
    for (const when of assumptions!) expect(when).not.toContain(" and ");
  });

  test.each(["a", "ab"])("stands once %j has been seen", (view) => {
    expect(views(killed().observe(view).exit("kill").exit("close"))).toEqual([view]);
  });

  test("may still vanish at the next power loss, alone, but not at the one after", () => {
    const lost = add(killed().observe("ab"), "c").powerLoss();
    expect(views(lost)).toEqual(["abc", "ac"]);
    expect(views(lost.observe("abc").powerLoss())).toEqual(["abc"]);
  });

  test("never appears once it has been seen not to have happened", () => {
    expect(views(killed().observe("a").powerLoss())).toEqual(["a"]);
  });
});

describe("a command that threw after an injected error", () => {
  const failed = () => add(store(), "a", FAILED);

  test.each(["", "a"])("may be seen as %j, which holds until a restart", (view) => {
    const recorder = failed().observe(view);
    expect(views(recorder)).toEqual([view]);
    expect(views(recorder.exit("close"))).toEqual(["", "a"]);
  });

  test("is settled for good by the restart after the next power loss", () => {
    const recorder = failed().observe("a").exit("kill").observe("").powerLoss();
    expect(views(recorder)).toEqual(["", "a"]);
    expect(views(recorder.observe("a").exit("close").powerLoss())).toEqual(["a"]);
  });

  test("takes no acknowledged command with it", () => {
    expect(views(add(failed(), "b").observe("ab").powerLoss())).toEqual(["ab", "b"]);
  });

  test("is no doubt if the error came earlier and the model throws the same", () => {
    const recorder = store().run("pop", {}, threw("EEMPTY", "earlier"));
    expect([recorder.failure, views(recorder)]).toEqual([undefined, [""]]);
  });
});

describe("throws", () => {
  test("a refusal had no effect", () => {
    const recorder = add(store(), "a", threw("ELOCKED"));
    expect([recorder.failure, views(recorder.powerLoss())]).toEqual([undefined, [""]]);
  });

  test("a refusal may be listed by name", () => {
    expect(add(store({}, { refusals: ["Error"] }), "a", threw("EANY")).failure).toBeUndefined();
  });

  test.each([
    [threw("EEMPTY"), undefined],
    [threw("EOTHER"), "unexpected-throw"],
    [returned(), "wrong-result"],
  ])("where the model throws, %j gives %s", (result, kind) => {
    expect(store().run("pop", {}, result).failure?.kind).toBe(kind);
  });

  test("any other throw is a bug, and the remedy is named", () => {
    expect(add(store(), "a", threw("EBUSY")).failure).toMatchObject({
      kind: "unexpected-throw",
      notes: [expect.stringContaining("refusals")],
    });
  });

  test("neither a refusal nor a bare return counts as a compared result", () => {
    const recorder = add(add(store(), "a"), "b", threw("ELOCKED"));
    expect(recorder.oracle.compared).toBe(0);
    expect(recorder.observe("a").oracle.compared).toBe(1);
  });
});

describe("overlapping calls", () => {
  test("once one read has seen a write that is under way, a later read must", () => {
    const recorder = store();
    const write = recorder.begin("add", { letter: "a" }, 1);
    recorder.run("read", {}, returned("a")).run("read", {}, returned(""));
    expect(recorder.end(write, returned()).failure).toMatchObject({
      kind: "wrong-result",
      notes: ["No order of the overlapping calls explains all of their results."],
    });
  });

  test("when and pick see the states with and without what is under way", () => {
    const recorder = store();
    recorder.begin("add", { letter: "a" }, 1);
    expect(views(add(recorder, "b"))).toEqual(["ab", "b", "ba"]);
  });

  test("onExit takes effect between the start of close and the end of the process", () => {
    const closing = (answers: boolean[], afterwards: boolean) => {
      const recorder = store({}, { processes: 2 }).run("lock", {}, returned(true));
      const exit = recorder.begin("exit");
      for (const answer of answers) recorder.run("lock", {}, returned(answer), 1);
      recorder.end(exit, { status: "exited", cause: "close", guarantee: "durable" });
      return recorder.run("lock", {}, returned(afterwards), 1).failure === undefined;
    };
    expect([closing([false], true), closing([false, true], false), closing([false], false)]).toEqual([
      true,
      true,
      false,
    ]);
  });

  test("the model is told when the call began and ended", () => {
    const recorder = store({}, { commands: { time: { model: (_state, _args, { time }) => time } } });
    const call = recorder.begin("time");
    expect(add(recorder, "a").end(call, returned({ earliest: 1, latest: 4 })).failure).toBeUndefined();
  });
});

describe("prefix", () => {
  const PREFIX: Survives = { kill: "prefix", powerLoss: "prefix" };

  test("allows each earlier state, as onExit leaves it, and no mixture", () => {
    const recorder = add(add(store(PREFIX), "a").run("lock", {}, returned(true)), "bc");
    expect(views(recorder.exit("kill"))).toEqual(["", "a", "ab", "abc"]);
  });

  test("loses nothing at a clean restart, or at a fault with a stronger promise", () => {
    const recorder = add(store({ kill: "durable", powerLoss: "prefix" }), "ab");
    expect(views(recorder.exit("close").exit("kill"))).toEqual(["ab"]);
    expect(views(recorder.powerLoss())).toEqual(["", "a", "ab"]);
  });

  test("goes no further back than what was seen after the last power loss", () => {
    const recorder = add(add(store(PREFIX), "ab").powerLoss().observe("a"), "c");
    expect(views(recorder.powerLoss())).toEqual(["a", "ac"]);
  });

  test("of overlapping calls follows an order that the results allow", () => {
    const recorder = store(PREFIX);
    const first = recorder.begin("add", { letter: "a" });
    add(recorder, "b").end(first, returned()).observe("ba");
    expect(views(recorder.powerLoss())).toEqual(["", "b", "ba"]);
  });

  test("for I/O errors starts with the error, and ends with the next power loss", () => {
    const recorder = add(store({ ...ALL_DURABLE, ioError: "prefix" }), "a");
    expect(views(recorder.exit("close"))).toEqual(["a"]);
    expect(views(add(recorder, "b", FAILED).exit("close"))).toEqual(["", "a", "ab"]);
    expect(views(add(recorder.powerLoss().observe("a"), "c").exit("close"))).toEqual(["ac"]);
  });
});

describe("opens", () => {
  const crashed = () => add(store({ kill: "opens" }), "a").exit("kill");

  test("still judges results before the fault", () => {
    expect(
      add(store({ kill: "opens" }), "a")
        .exit("close")
        .observe("?").failure,
    ).toBeDefined();
  });

  test("then lets any result pass, and any throw that the model knows", () => {
    const recorder = crashed().observe("?").run("read", {}, returned(7)).run("pop", {}, threw("EEMPTY"));
    expect(add(recorder, "b", threw("ELOCKED")).failure).toBeUndefined();
  });

  test.each(["read", "observe"])("but no other throw of %s", (name) => {
    expect(crashed().run(name, {}, threw("EPARSE")).failure?.kind).toBe("unexpected-throw");
  });
});

describe("corruption", () => {
  test.each([
    [0, ["abc"]],
    [1, ["ab", "abc"]],
    [2, ["a", "ab", "abc"]],
    [9, ["", "a", "ab", "abc"]],
  ])("with a rollback of %d allows %j", (rollback, allowed) => {
    expect(views(add(store({ corruption: { rollback } }), "abc").corrupt())).toEqual(allowed);
  });

  test("counts only commands that changed the state", () => {
    const recorder = add(store({ corruption: { rollback: 1 } }), "ab").run("read", {}, returned("ab"));
    expect(views(add(recorder, "c", threw("ELOCKED")).corrupt())).toEqual(["a", "ab"]);
  });

  test("brings back no lock of a dead process", () => {
    const recorder = store({ corruption: { rollback: 1 } }).run("lock", {}, returned(true));
    expect(views(add(recorder, "a").corrupt())).toEqual(["", "a"]);
  });
});

describe("choose and accept", () => {
  const using = (command: Model["commands"][string]) => store({}, { commands: { it: command } });

  test("every combination is followed, even where one choice decides whether there is another", () => {
    const recorder = using({
      model: (state, _args, { choose }) => void (state.text = choose([false, true]) ? choose(["a", "b"]) : "c"),
    }).run("it");
    expect(views(recorder)).toEqual(["a", "b", "c"]);
    expect(views(recorder.run("read", {}, returned("b")))).toEqual(["b"]);
  });

  test("accept learns from a result, rejects one, and is told when a fault hid it", () => {
    const accept = (state: any, _args: unknown, { status, value = "?" }: any) =>
      status !== "threw" && !state.text.includes(value) && Boolean((state.text += value));
    const recorder = using({ accept }).run("it", {}, returned("x"));
    expect(views(recorder.run("it", {}, CUT))).toEqual(["x", "x?"]);
    expect(recorder.run("it", {}, returned("x")).failure?.kind).toBe("wrong-result");
  });

  test.each<[string, Model["commands"][string]]>([
    ["choose() with no options", { model: (_state, _args, { choose }) => choose([]) }],
    ["accept returned undefined", { accept: () => undefined }],
  ])("%s is the spec's mistake", (problem, command) => {
    expect(() => using(command).run("it")).toThrow(UsageError);
    expect(() => using(command).run("it")).toThrow(problem);
  });
});

describe("a history too large to judge is given up, within a bounded number of questions to the model", () => {
  const MAX_QUESTIONS = 120_000;
  const range = (length: number) => Array.from({ length }, (_, index) => index);
  const [SOME, MANY] = [range(200), range(1000)];
  const overlap = (recorder: Recorder) =>
    range(20)
      .map((letter) => recorder.begin("note", { letter }))
      .forEach((call) => recorder.end(call, returned()));

  test.each<[string, (recorder: Recorder) => void]>([
    ["overlapping writes", overlap],
    ["hidden choices", (recorder) => recorder.run("hide").run("hide")],
    ["choices that the result rules out", (recorder) => recorder.run("hide").run("roll", {}, returned(0))],
    ["choices in one command", (recorder) => recorder.run("twice")],
  ])("%s", (_, tell) => {
    let questions = 0;
    const counted = (model: (state: any, args: any, context: any) => unknown) => ({
      model: (state: unknown, args: unknown, context: unknown) => {
        questions += 1;
        return model(state, args, context);
      },
    });
    const commands = {
      note: counted((state, { letter }) => void (state.text += `${letter},`)),
      hide: counted((state, _args, { choose }) => void (state.text += `${choose(MANY)},`)),
      roll: counted((_state, _args, { choose }) => choose(SOME)),
      twice: counted((_state, _args, { choose }) => void (choose(SOME) + choose(SOME))),
    };
    expect(() => tell(store({}, { commands }))).toThrow(BeyondLimits);
    expect(questions).toBeLessThan(MAX_QUESTIONS);
  });
});

test("the model is asked once about a state that several candidates share", () => {
  const asked: string[] = [];
  const look = { model: ({ text }: any) => void asked.push(text) };
  const recorder = add(store(ALL_DURABLE, { commands: { look } }), "ab", FAILED);
  recorder.run("look", {}, returned());
  expect(asked.sort()).toEqual(["", "a", "ab", "b"]);
});
