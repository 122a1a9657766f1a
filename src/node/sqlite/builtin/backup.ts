/** `backup()`. Node makes each step on its thread pool. Here each is a task of its own. */
import { Backup } from "../backup";
import { unwrap } from "../native-class";
import { BUSY, DONE, LOCKED, MISUSE, OK, OPEN_URI } from "../wasm/api";
import { Options, required } from "./arguments";
import { locationOf } from "./context";
import { DatabaseState } from "./database-state";

const DEFAULT_PAGES_PER_STEP = 100;

export function backUp(args: readonly unknown[]): Promise<number> {
  const { connection } = unwrap(required(args[0], "sourceDb", "an object"), DatabaseState);
  const path = locationOf(args[1]);
  const options = Options.at(args, 2);
  const rate = options.get("rate", "an integer") ?? DEFAULT_PAGES_PER_STEP;
  const fromSchema = options.get("source", "a string") ?? "main";
  const toSchema = options.get("target", "a string") ?? "main";
  const report = options.get("progress", "a function");
  const { library } = connection;

  return new Promise((resolve, reject) => {
    const backup = new Backup(connection, { path, flags: OPEN_URI, fromSchema, toSchema });
    /** Gives the number of pages once all are copied. */
    const step = (): number | undefined => {
      if (backup.handle === 0) throw connection.errorOf(MISUSE);
      const code = backup.step(rate);
      if (code !== OK && code !== DONE && code !== BUSY && code !== LOCKED) throw connection.errorOf(code);
      const { progress } = backup;
      if (progress.remainingPages !== 0) return void report?.call(null, progress);
      if (code !== DONE) throw backup.target.error();
      return progress.totalPages;
    };
    const turn = (): void => {
      try {
        const pages = step();
        if (pages === undefined) return void library.kernel.setImmediate(turn);
        backup.close();
        resolve(pages);
      } catch (error) {
        if (!library.alive) throw error;
        backup.close();
        reject(error);
      }
    };
    library.kernel.setImmediate(turn);
  });
}
