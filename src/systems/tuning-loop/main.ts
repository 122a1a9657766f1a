// The program: `npm run tuning-loop -- COMMAND`.
import { runCommandLine } from "./command-line";

runCommandLine(process.argv.slice(2), process.env, console).then(
  (exitCode) => (process.exitCode = exitCode),
  (error: Error) => {
    console.error(`tuning-loop: ${error.message}. Mend that and run the command again: it is safe to repeat.`);
    process.exitCode = 1;
  },
);
