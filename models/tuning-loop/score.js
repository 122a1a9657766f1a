// Stands in for a project's tests: prints its first two arguments, and ends as the third says.
const [stdout, stderr, ending] = process.argv.slice(2);

process.stdout.write(stdout);
process.stderr.write(process.env.OPENAI_API_KEY ? "Incorrect output values: the tests can read the key" : stderr);
if (ending === "never") setTimeout(() => {}, 3_600_000);
else process.exitCode = Number(ending);
