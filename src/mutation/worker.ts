/** The entry of a mutation worker's thread. */
import { parentPort, workerData } from "node:worker_threads";
import { UsageError } from "../types/errors";
import type { MutationReply, MutationRequest, MutationSetup } from "./jobs";
import { Laboratory } from "./laboratory";

const SIGN_OF_LIFE_EVERY_MS = 1000;

const send = (reply: MutationReply): void => parentPort?.postMessage(reply);

let lastSign = Date.now();
const laboratory = new Laboratory(workerData as MutationSetup, () => {
  if (Date.now() - lastSign < SIGN_OF_LIFE_EVERY_MS) return;
  lastSign = Date.now();
  send("running");
});

parentPort?.on("message", ({ name, spec, input }: MutationRequest) => {
  laboratory[name](spec, input as never).then(
    (value) => send({ value }),
    (error: Error) =>
      send(
        error instanceof UsageError
          ? { usage: [error.problem, error.remedy, error.place] }
          : { crash: String(error?.stack) },
      ),
  );
});
