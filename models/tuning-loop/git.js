// Stands in for git. HEAD is $HEAD_COMMIT, tests/ is as in $TESTS_AS_IN, and $NEW_TEST is an untracked file there.
const { HEAD_COMMIT, TESTS_AS_IN, NEW_TEST } = process.env;
const line = process.argv.slice(2).join(" ");
const base = /^diff --name-only --no-renames --relative (\w+) -z -- tests\/$/.exec(line)?.[1];

if (!process.cwd().endsWith("/project")) throw new Error("not a git repository");
else if (line === "rev-parse --verify HEAD") console.log(HEAD_COMMIT);
else if (base) process.stdout.write(base === TESTS_AS_IN ? "" : "tests/score.js\0");
else if (line === "ls-files --others --exclude-standard -z -- tests/")
  process.stdout.write(NEW_TEST && `${NEW_TEST}\0`);
else throw new Error(`unknown command: git ${line}`);
