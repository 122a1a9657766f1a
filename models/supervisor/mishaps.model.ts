// What no injected fault brings about: bad flags, damaged files and hung processes. Each case has a root of its own.
import assert from "node:assert/strict";
import { defineModel, fc } from "powercut";
import { INCIDENTS } from "./incidents";
import { MASTER_CONFIG, SHORT_STARTS, TOLERATED, masterConfig } from "./refusals";
import { Trial } from "./trial";

/** The cases share nothing, so a longer run would only cost more. */
const MAX_CASES_IN_RUN = 2;

const textOf = (contents: string | object): string =>
  typeof contents === "string" ? contents : JSON.stringify(contents);

async function shortStart(dir: string, kind: string): Promise<void> {
  const { files = {}, args, code, says } = SHORT_STARTS[kind]!;
  const trial = new Trial(Trial.makeRoot(dir, files), args);
  assert.equal(await trial.exited, code);
  assert.ok(trial.log.includes(says), trial.log);
  for (const [path, contents] of Object.entries(files)) assert.equal(trial.read(path), textOf(contents));
}

async function tolerated(dir: string, kind: string): Promise<void> {
  const [files, says] = TOLERATED[kind]!;
  const trial = new Trial(Trial.makeRoot(dir, { [MASTER_CONFIG]: masterConfig(), ...files }));
  await trial.nextPid();
  assert.deepEqual((await trial.ask("GET", "/health")).body, { status: "healthy" });
  assert.deepEqual((await trial.ask("GET", "/services/status")).body, { services: {} });
  assert.deepEqual((await trial.ask<{ operations: unknown }>("GET", "/queue/current")).body.operations, []);
  assert.equal(await trial.stop(), 0);
  assert.ok(trial.log.includes(says), trial.log);
}

async function incident(dir: string, kind: string): Promise<void> {
  const { files = {}, course } = INCIDENTS[kind]!;
  const trial = new Trial(Trial.makeRoot(dir, files));
  await course(trial, await trial.nextPid());
  assert.equal(await trial.stop(), 0);
}

export default defineModel({
  name: "supervisor-mishaps",
  initial: () => ({ cases: 0 }),
  open: ({ dir }) => dir,
  commands: (command) => {
    const trying = (cases: object, run: (dir: string, kind: string) => Promise<void>): ReturnType<typeof command> =>
      command({
        args: { kind: fc.constantFrom(...Object.keys(cases)) },
        when: ({ cases }) => cases < MAX_CASES_IN_RUN,
        run: (dir, { kind }) => run(dir, kind),
        model: (state) => void state.cases++,
      });
    return {
      shortStart: trying(SHORT_STARTS, shortStart),
      tolerated: trying(TOLERATED, tolerated),
      incident: trying(INCIDENTS, incident),
    };
  },
  survives: {},
});
