// Tools, keys and the two core services, on real processes, with good and bad input.
import fs from "node:fs";
import { project } from "./testing/cli";
import { TAKES_TEXT, startModel, startPlatform, tool } from "./testing/platform";
import { processesIn, until } from "./testing/supervisor";

const SECRET = 's3cret "line"\nbreak';
const JSON_HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" };
const has = (text: string) => expect.stringContaining(text);

async function post(url: string, body: string | object, headers: object) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const response = await fetch(url, { method: "POST", body: text, headers: { ...JSON_HEADERS, ...headers } });
  const reply = await response.text();
  return { status: response.status, body: reply.startsWith("{") ? JSON.parse(reply) : reply };
}

test("a bad tool file hides no other, and a bad call costs only itself", async () => {
  const misbehaving = {
    throws: '() => { console.log("using", process.env.KEY); throw new Error(JSON.stringify(process.env.KEY)); }',
    exits: "() => process.exit(3)",
    late: '() => new Promise(() => setTimeout(() => { throw new Error("later"); }))',
    crashes: '() => { require("fs").writeSync(1, "raw " + process.env.KEY); process.kill(process.pid, "SIGUSR2"); }',
    hangs: "() => new Promise(() => setInterval(() => {}, 1000))",
  };
  const root = project({
    ".env": `KEY='${SECRET}'\nAGENT_API_KEY=for-the-agent\n`,
    "extensions/a/tools/good.mjs": `export default ${tool("echo", "({ text }) => ({ text })", TAKES_TEXT)};`,
    "extensions/a/tools/hidden.js": `module.exports = ${tool("env", "() => Object.keys(process.env)")};`,
    "extensions/a/tools/rough.js": `exports.tools = [${Object.entries(misbehaving).map(([name, run]) => tool(name, run))}];`,
    "extensions/b/tools/invalid.js": `exports.tools = [{}, ${tool("odd", "() => 1", { type: "array" })}, ${tool("echo", "() => 1")}];`,
    "extensions/b/tools/throws.js": "throw new Error(`cannot use ${process.env.KEY}`);",
    "extensions/b/tools/_shared.js": "throw 1;",
  });
  const supervisor = await startPlatform(root, { "--agent-port": "off", "--tool-timeout-ms": 5000 });
  const { tools, problems } = await supervisor.get("/tools");
  expect(tools.map(({ name }: { name: string }) => name)).toEqual(["echo", "env", ...Object.keys(misbehaving)]);
  expect(problems).toEqual([
    { file: "b/tools/invalid.js", reason: has("a tool must be") },
    { file: "b/tools/invalid.js", reason: has("odd: inputSchema is not valid") },
    { file: "b/tools/invalid.js", reason: "echo: the name is taken by a/tools/good.mjs" },
    { file: "b/tools/throws.js", reason: "it failed to load: Error: cannot use $KEY" },
  ]);

  const url = `${await supervisor.urlOf("mcp_server")}/mcp`;
  const request = (name: string, input = {}) => {
    return { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } };
  };
  const call = async (name: string, input = {}) => {
    const { result, error } = (await post(url, request(name, input), supervisor.auth)).body;
    return result ? `${result.isError ? "error" : "ok"}: ${result.content[0].text}` : error.message;
  };
  for (const name of ["echo", ...Object.keys(misbehaving)])
    await supervisor.put(`/tools/${name}`, { enabled_in_mcp: true });
  expect(await Promise.all([...Object.keys(misbehaving), "echo", "env"].map((name) => call(name)))).toEqual([
    'error: throws failed: Error: "$KEY"',
    "error: exits failed: it ended without a result (exit code 3)",
    "error: late failed: later",
    "error: crashes failed: its process ended (SIGUSR2)",
    "error: hangs failed: it did not finish within 5000 ms",
    "error: echo was not run: input must have required property 'text'",
    has("no tool named env is enabled in MCP"),
  ]);
  expect(await call("echo", { text: "hi" })).toBe('ok: {"text":"hi"}');
  await supervisor.put("/tools/env", { enabled_in_mcp: true });
  expect((await call("env")).match(/"(AGENT_API_)?KEY"/g)).toEqual(['"KEY"']);

  for (const [body, headers, status, cause] of [
    [request("echo"), {}, 401, "a bearer token is needed"],
    [request("echo"), { authorization: "Bearer wrong" }, 401, "the bearer token is wrong"],
    [request("echo"), { ...supervisor.auth, origin: "null" }, 403, "web pages"],
    [request("echo", { text: "x".repeat(5_000_000) }), supervisor.auth, 413, "too large"],
    ["{,", supervisor.auth, 400, "not valid JSON"],
  ] as const)
    expect(await post(url, body, headers)).toMatchObject({ status, body: { error: { message: has(cause) } } });
  expect((await fetch(url.replace("/mcp", "/sse"))).status).toBe(401);

  for (const text of ["using", "raw"])
    await until(() => supervisor.output.includes(`rough.js printed: ${text} $KEY\n`));
  expect(supervisor.output).not.toMatch(new RegExp(`s3cret|restarting|${supervisor.token}`));
});

test("loading a tool file shows no key, cannot end the supervisor, and does not outlive it", async () => {
  const root = project({
    ".env": "KEY=s3cret-key",
    "extensions/a/tools/crashes.js": 'process.kill(process.pid, "SIGUSR2");',
    "extensions/a/tools/tells.js": `const { KEY } = process.env;
      require("child_process").execSync("echo a child has $KEY", { stdio: "inherit" });
      const inputSchema = { type: "object", properties: { key: { default: KEY } } };
      module.exports = { name: "tells", description: "With " + KEY, inputSchema, run() {} };`,
  });
  const supervisor = await startPlatform(root, { "--mcp-port": "off", "--agent-port": "off" });
  expect(await supervisor.get("/tools")).toMatchObject({
    tools: [{ description: "With $KEY", inputSchema: { properties: { key: { default: "$KEY" } } } }],
    problems: [{ file: "a/tools/crashes.js", reason: "it failed to load: its process ended (SIGUSR2)" }],
  });
  await until(() => supervisor.output.includes("tells.js printed: a child has $KEY"));
  expect(supervisor.output).not.toMatch(/s3cret|starting another/);

  fs.writeFileSync(
    `${root}/extensions/a/tools/blocks.js`,
    'require("child_process").execFileSync("sh", ["-c", "sleep 600; :", __filename]);',
  );
  const listing = supervisor.get("/tools").catch(() => undefined);
  await until(() => processesIn(root, "sleep 600").length > 0);
  process.kill(supervisor.pid, "SIGKILL");
  await listing;
  await until(() => processesIn(root, "blocks.js").length === 0);
});

test("keys need the token, reach a service exactly, and are never given back", async () => {
  const root = project({
    "extensions/a/services.json": JSON.stringify({ worker: { entry: "worker.js", requires_port: false } }),
    "extensions/a/worker.js": `const { KEY, AGENT_API_KEY } = process.env;
      if (KEY) require("fs").writeFileSync("seen.json", JSON.stringify({ KEY, AGENT_API_KEY }));
      process.on("SIGTERM", () => { throw Object.assign(new Error("a crash"), { KEY }); });
      require("fs").writeSync(1, "it has " + KEY + "\\n");
      setInterval(() => {}, 1000);`,
  });
  const supervisor = await startPlatform(root, { "--mcp-port": "off", "--agent-port": "off" });
  const fromGit = { operations: [{ type: "install", target: "b", source: `file://${root}/none` }] };
  for (const [line, body] of Object.entries({
    "GET /keys": undefined,
    "PUT /keys/KEY": { value: "1" },
    "DELETE /keys/KEY": undefined,
    "PUT /tools/a": { enabled_in_mcp: true },
    "PUT /extensions/a": { enabled: false },
    "POST /queue/save": fromGit,
  })) {
    const [method, url] = line.split(" ");
    expect([line, (await supervisor.send(method!, url!, JSON.stringify(body))).status]).toEqual([line, 401]);
  }

  const operations = [{ type: "install", target: "b", source: "folder" }];
  for (const [headers, anonymous] of [[supervisor.auth], [{ authorization: "Bearer wrong" }, true], [{}, true]]) {
    await supervisor.send("POST", "/queue/save", JSON.stringify({ operations }), headers);
    expect(supervisor.file("core/update_queue.json")).toEqual({ operations, rejected: [], anonymous });
    expect(await supervisor.get("/queue/current")).toEqual({ operations, rejected: [] });
  }

  await Promise.all(["KEY", "AGENT_API_KEY"].map((name) => supervisor.put(`/keys/${name}`, { value: SECRET })));
  const refusals = [
    await supervisor.ask("PUT", "/keys/A%0AB", { value: SECRET }),
    await supervisor.ask("PUT", "/keys/KEY", { value: SECRET.repeat(10_000) }),
    await supervisor.send("PUT", "/keys/KEY", '{"value":s3cret}', supervisor.auth),
    await supervisor.ask("PUT", "/extensions/none", { enabled: true }),
    await supervisor.ask("PUT", "/tools/a", { enabled_in_mcp: "yes" }),
  ];
  expect(refusals.map(({ status }) => status)).toEqual([400, 413, 400, 404, 400]);
  const listed = await supervisor.send("GET", "/keys", undefined, supervisor.auth);
  expect(listed.body).toEqual({ keys: ["AGENT_API_KEY", "KEY"] });
  for (const file of [".env", "core/token"]) expect(fs.statSync(`${root}/${file}`).mode & 0o777).toBe(0o600);

  await supervisor.post("/services/a.worker/restart");
  await until(() => fs.statSync(`${root}/extensions/a/seen.json`, { throwIfNoEntry: false })?.size);
  expect(supervisor.file("extensions/a/seen.json")).toEqual({ KEY: SECRET });
  await until(() => supervisor.output.includes("it has $"));
  await supervisor.post("/services/a.worker/stop");
  await until(() => /a crash[^]*KEY: '\$/.test(supervisor.output));
  expect(JSON.stringify(refusals) + supervisor.output).not.toContain("s3cret");
});

test("the agent API runs agents, and says why one cannot answer", async () => {
  const root = project({
    "extensions/a/tools/echo.js": `module.exports = ${tool("echo", "({ text }) => text", TAKES_TEXT)};`,
    "agents/names.mjs": "export default ({ tools }) => tools.map(({ name }) => name).join();",
    "agents/odd.mjs": "export default async function* () { return { usage: { total_tokens: 1n } }; }",
    "agents/broken.js":
      'module.exports = async function* ({ env }) { console.log("with", env.AGENT_API_KEY); yield "so"; throw Error(env.AGENT_API_KEY); };',
  });
  const supervisor = await startPlatform(root, { "--mcp-port": "off" });
  const url = `${await supervisor.urlOf("agent_api")}/v1/chat/completions`;
  const chat = async (content: string, more = {}, headers: object = supervisor.auth) => {
    const { status, body } = await post(
      url,
      { model: "tool-loop", messages: [{ role: "user", content }], ...more },
      headers,
    );
    return `${status} ${body.error?.message ?? body.choices?.[0].message.content ?? body}`;
  };
  expect(await chat("", {}, {})).toMatch(/^401 /);
  expect(await chat("", { model: "none" })).toMatch(/^404 there is no agent named none/);
  expect(await chat("", { messages: [] })).toMatch(/^400 messages must be/);
  expect(await chat("x".repeat(5_000_000))).toMatch(/^413 /);
  expect(await chat("", { model: "names" })).toBe("200 echo");
  expect(await chat("", { model: "odd" })).toMatch(/^500 .*BigInt/);
  expect(await chat("")).toMatch(/^503 .*Set the keys AGENT_BASE_URL/);

  const model = await startModel("the-right-key");
  const keys = { AGENT_BASE_URL: model.url, AGENT_MODEL: "small", AGENT_API_KEY: "s3cret-but-wrong" };
  for (const [name, value] of Object.entries(keys)) await supervisor.put(`/keys/${name}`, { value });
  expect(await chat("echo")).toMatch(/^502 .*status 401: Refused: Bearer \$AGENT_API_KEY$/);
  expect(await chat("", { model: "broken", stream: true })).toMatch(/^200 data: .*"so".*failed: \$AGENT_API_KEY"/s);

  await until(() => supervisor.output.includes("with $AGENT_API_KEY"));

  await supervisor.put("/keys/AGENT_API_KEY", { value: "the-right-key" });
  expect(await chat('echo {"text":"hi"}')).toBe("200 It said: hi");
  expect(await chat('echo {"text":1}')).toBe("200 It said: Error: echo was not run: input/text must be string");
  expect(await chat("echo {,")).toBe("200 It said: Error: the arguments of echo are not valid JSON");
  expect(await chat("other")).toBe("200 It said: Error: there is no tool named other");
  expect(await chat("huge")).toMatch(/^502 .*reply is larger than/);
  expect(await chat("forever")).toMatch(/^502 .*after 16 turns/);
  expect(supervisor.output).not.toMatch(/s3cret|the-right-key|restarting/);
});
