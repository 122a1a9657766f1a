/** BullMQ and its Redis client are optional packages, loaded only for `--queue`. */
import { UsageError } from "../../types/errors";
import { PASSWORD_VARIABLE, safeMessage } from "./address";
import type { Address } from "./address";

const MAX_CONNECT_MS = 3000;
const RECONNECT_AFTER_MS = 1000;

export type Bull = typeof import("bullmq");
type Client = typeof import("ioredis");

function load(): { bull: Bull; client: Client } {
  try {
    /* eslint-disable @typescript-eslint/no-require-imports -- optional, and slow to load */
    return { client: require("ioredis") as Client, bull: require("bullmq") as Bull };
    /* eslint-enable @typescript-eslint/no-require-imports */
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND") throw error;
    throw new UsageError(
      "--queue needs the packages bullmq and ioredis",
      "Run: npm install --save-dev bullmq@6 ioredis@6",
    );
  }
}

/** Once the server has answered, a lost connection is made again for as long as it takes. */
export const lasting = ({ options }: Address) => ({
  ...options,
  retryStrategy: () => RECONNECT_AFTER_MS,
  disconnectTimeout: 0,
});

/** Gives BullMQ, once the server has been seen to answer. BullMQ itself would wait for it for ever. */
export async function reach(address: Address): Promise<Bull> {
  const { bull, client } = load();
  const redis = new client.Redis({
    ...address.options,
    lazyConnect: true,
    retryStrategy: () => null,
    disconnectTimeout: 0,
  });
  let timer: NodeJS.Timeout | undefined;
  try {
    await new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer within ${MAX_CONNECT_MS / 1000} s`)), MAX_CONNECT_MS);
      redis.on("error", reject);
      redis
        .connect()
        .then(() => redis.ping())
        .then(resolve, reject);
    });
    return bull;
  } catch (error) {
    const reason = safeMessage(error, address);
    const remedy = /NOAUTH|WRONGPASS|NOPERM|password/i.test(reason)
      ? `Give the right user and password in the address, or the password in ${PASSWORD_VARIABLE}.`
      : 'Check the address, and that the server runs: "redis-server" starts one.';
    throw new UsageError(`Redis at ${address.shown} cannot be used (${reason})`, remedy);
  } finally {
    clearTimeout(timer);
    redis.disconnect();
  }
}
