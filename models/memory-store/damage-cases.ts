// What the verifier says of a spoiled folder, and what opening it then reports, keeps and removes.
import { outcomeOf, type Case } from "../cases";
import { CHECKPOINT, given, NOTE, save, sealed, STATE, TASKS, THREAD, type Desk } from "./desk";

const CUT = "is cut off before its JSON ends";
const UNSEALED = "fails its checksum (to edit it by hand, delete its _editing and _checksum lines)";
const TEMPORARY = "123-0123456789ab.tmp";
const json = JSON.stringify;

const problem = (text: string): string => `${text}. Open the store to repair this.`;
const aside = (file: string): string => ` Set aside as set-aside/${file.replace("checkpoints/", "")}.#.`;
const from = (file: string): string => ` Restored from ${file}.`;
const rolledBack = (version: number, to: string): string =>
  `error: Version ${version} is not whole: rolled back to ${to}. See set-aside/ for its remains.`;

/** The verifier's problems, the log of an opening, the faults' codes, and the version that is then in force. */
function repair(desk: Desk): unknown[] {
  const problems = desk.problems();
  const store = desk.open();
  const codes = store.recovery.damaged.flatMap(({ faults }) => faults.map(({ code }) => code));
  return [...problems, ...desk.log, codes.join(), store.read().state.version, ...desk.problems()];
}

const repairAndList = (folder: string) => (desk: Desk) => [...repair(desk), desk.list(folder)];

export const DAMAGE_CASES: Record<string, Case> = {
  "each primary is damaged": given(
    () => ({ ...save(), "state.json": "{", "tasks.json": null, "tasks.json.backup": "", "active-thread.md": "\0" }),
    repair,
    [
      ...[
        `state.json ${CUT}`,
        "tasks.json is missing",
        "active-thread.md holds zero bytes, not text",
        "tasks.json.backup is empty",
      ].map(problem),
      `error: state.json ${CUT}.${aside("state.json")}${from("state.json.backup")}`,
      `error: tasks.json is missing.${from(CHECKPOINT)}`,
      `error: active-thread.md holds zero bytes, not text.${aside("active-thread.md")}${from(CHECKPOINT)}`,
      `error: tasks.json.backup is empty.${aside("tasks.json.backup")}`,
      "cut-off,missing-file,wrong-type,empty",
      7,
    ],
  ),
  "one mark is left": given(
    () => ({
      ...save(),
      "state.json": json({ _editing: NOTE, ...STATE }),
      "tasks.json": json({ _checksum: ["7"], ...TASKS }),
      "active-thread.md": `<!-- _editing: ${NOTE} -->\n${THREAD}`,
    }),
    (desk) => [...desk.problems(), desk.open().recovery.damaged.map(({ faults }) => faults[0]?.code)],
    [
      ...["state.json", "tasks.json", "active-thread.md"].map((file) => problem(`${file} ${UNSEALED}`)),
      Array<string>(3).fill("bad-checksum"),
    ],
  ),
  "a save was cut short, and its primary damaged": given(
    () => ({ ...save(6), [CHECKPOINT]: save()[CHECKPOINT]!, "state.json": null, "active-thread.md": "notes" }),
    repairAndList("set-aside"),
    [
      problem("state.json is missing"),
      problem('active-thread.md lacks the line "## Current Task: ID - Title"'),
      ...["tasks.json", "state.json.backup", "tasks.json.backup"].map((file) =>
        problem(`${file} is of version 6, not 7`),
      ),
      `error: state.json is missing.${from(CHECKPOINT)}`,
      `error: active-thread.md lacks the line "## Current Task: ID - Title".${aside("active-thread.md")}${from(CHECKPOINT)}`,
      "missing-file,missing-field",
      7,
      ["active-thread.md.#"],
    ],
  ),
  "the newest save is not whole": given(
    () => ({
      ...save(6),
      [CHECKPOINT]: save(6)["checkpoints/checkpoint-6.json"]!,
      "state.json": save()["state.json"]!,
      "tasks.json": "{",
    }),
    (desk) => [...repair(desk).slice(5), desk.list("set-aside"), desk.list("checkpoints")],
    [
      `error: tasks.json ${CUT}.${aside("tasks.json")}${from("tasks.json.backup")}`,
      `error: ${CHECKPOINT} lacks the checksum of the save that it names.${aside(CHECKPOINT)}`,
      rolledBack(7, "version 6"),
      "cut-off,bad-checksum",
      6,
      ["checkpoint-7.json.#", "state.json.#", "tasks.json.#"],
      ["checkpoint-6.json"],
    ],
  ),
  "only a checkpoint's name tells of a newer save": given(() => ({ ...save(6), [CHECKPOINT]: "" }), repair, [
    problem(`${CHECKPOINT} is empty`),
    `error: ${CHECKPOINT} is empty.${aside(CHECKPOINT)}`,
    rolledBack(7, "version 6"),
    "empty",
    6,
  ]),
  "a value is changed under its checksum": given(
    () => ({
      ...save(),
      "state.json": sealed({ ...STATE, current_task: "T1" }),
      "tasks.json": sealed(TASKS).replace("One", "Two"),
    }),
    (desk) => [desk.problems(), desk.open().read().tasks],
    [[problem(`tasks.json ${UNSEALED}`)], TASKS],
  ),
  "newer saves have left only parts": given(
    () => ({
      ...save(6),
      "active-thread.md": save(8)["active-thread.md"]!,
      "state.json.backup": save()["state.json"]!,
      "tasks.json.backup": save()["tasks.json"]!,
      [CHECKPOINT]: "",
      "state.json": null,
    }),
    (desk) => [desk.open().read().state.version, desk.log[0], desk.log.at(-1)],
    [6, `error: state.json is missing.${from("checkpoints/checkpoint-6.json")}`, rolledBack(8, "version 6")],
  ),
  "the newest checkpoint is gone": given(
    () => ({ ...save(6), ...save(), [CHECKPOINT]: null }),
    repairAndList("checkpoints"),
    [problem(`${CHECKPOINT} is missing`), "", 7, ["checkpoint-6.json", "checkpoint-7.json"]],
  ),
  "no save is whole": given(
    () => ({
      "state.json": save(6)["state.json"]!,
      "tasks.json": save()["tasks.json"]!,
      "state.json.backup": json(STATE),
    }),
    (desk) => repair(desk).slice(4),
    [
      "error: active-thread.md is missing.",
      "error: tasks.json.backup is missing.",
      rolledBack(7, "the files that were left"),
      "missing-file,missing-file",
      7,
    ],
  ),
  "nothing is left to restore from": given(
    () => ({ "state.json": json(STATE), "tasks.json": "{", "tasks.json.backup": "" }),
    (desk) => [outcomeOf(() => desk.open()), desk.list()],
    [
      `MemoryStoreError EDAMAGED: tasks.json.backup is empty; tasks.json ${CUT}, and there is no valid backup or checkpoint. ` +
        "Mend the file, or move it away to start without it. Nothing was changed.",
      ["state.json", "tasks.json", "tasks.json.backup"],
    ],
  ),
  "a folder from a newer release": given(
    () => ({ [CHECKPOINT]: sealed({ format: 2 }) }),
    (desk) => outcomeOf(() => desk.open()),
    `MemoryStoreError ENEWERFORMAT: ${CHECKPOINT} is in format 2, and this release reads format 1. Open the folder with a newer release.`,
  ),
  "temporary files, its own and others'": given(
    () => ({
      ...save(),
      "set-aside/": "",
      ...Object.fromEntries(
        [
          `state.json.${TEMPORARY}`,
          `checkpoints/a.${TEMPORARY}`,
          `set-aside/b.${TEMPORARY}`,
          `other.${TEMPORARY}`,
          `state.json.${TEMPORARY}~`,
        ]
          .concat(["9.json.old", "09.json", "99999999999999999.json"].map((end) => `checkpoints/checkpoint-${end}`))
          .map((name) => [name, ""]),
      ),
    }),
    (desk) => [...repair(desk), desk.list().filter((name) => name.includes(".tmp")), desk.list("checkpoints").length],
    [
      ...["state.json", "checkpoints/a", "set-aside/b"].map((name) =>
        problem(`${name}.${TEMPORARY} was left by an interrupted save`),
      ),
      "",
      7,
      [`other.${TEMPORARY}`, `state.json.${TEMPORARY}~`],
      4,
    ],
  ),
  "a folder where a file should be": given(
    () => ({ ...save(), "session.md/": "" }),
    (desk) => {
      const store = desk.open();
      desk.write({ "tasks.json.backup": null, "tasks.json.backup/": "" });
      const calls = [() => store.recoverFromTruncation(), () => store.setStatus("waiting"), () => store.read()];
      const told = [...calls.map(outcomeOf), ...desk.log, ...desk.problems()].map((text) =>
        String(text).replace(/(EISDIR).*/, "$1"),
      );
      return [...told, desk.list().filter((name) => name.endsWith(".tmp"))];
    },
    [
      ...Array<string>(3).fill("EISDIR"),
      ...["read", "save", "load"].map((verb) => `error: Cannot ${verb} the memory in DIR: EISDIR`),
      ...Array<string>(2).fill("Cannot be checked: EISDIR"),
      [],
    ],
  ),
};
