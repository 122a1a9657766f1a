// A JSON-lines program that misbehaves on request, for the driver to cope with.
const { spawn } = require("node:child_process");
const { createInterface } = require("node:readline");

const FOR_EVER_MS = 2 ** 31 - 1;
const reply = (value) => console.log(JSON.stringify(value));
const linger = () => setInterval(() => {}, FOR_EVER_MS);

const commands = {
  echo: reply,
  where: () => reply([process.cwd(), process.env.GREETING]),
  /** Writes to both streams as it is told, and then ends if it is given a code. */
  print({ stderr = "", stdout = "", code }) {
    process.stderr.write(stderr, () => process.stdout.write(stdout, () => code === undefined || process.exit(code)));
  },
  /** Makes the next `hold` reply only at SIGUSR2. */
  arm() {
    const signalled = new Promise((resolve) => process.once("SIGUSR2", resolve));
    commands.hold = () => signalled.then(() => reply("late"));
    reply("armed");
  },
  ignore() {},
  linger({ catchTerm }) {
    linger();
    if (catchTerm) process.on("SIGTERM", () => {});
    reply("lingering");
  },
  /** Dies, and leaves its pipes to a grandchild. */
  dieWithChild() {
    const child = spawn(process.execPath, ["-e", `setInterval(() => {}, ${FOR_EVER_MS})`], { stdio: "inherit" });
    process.stderr.write(String(child.pid), () => process.exit(1));
  },
  /** Starts a stubborn program through the driver in `module`, and never closes it. */
  async forget({ module }) {
    const cli = new (require(module).CliDriver)(process.execPath, [__filename]);
    await cli.send("linger", { catchTerm: true });
    reply(cli.pid);
  },
};

createInterface({ input: process.stdin }).on("line", (line) => {
  const { command, params } = JSON.parse(line);
  commands[command](params);
});
