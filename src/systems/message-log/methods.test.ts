import { bodies, connected, running, team } from "./testing/folder";

test("agents are listed by role, and registering again changes only the role", async () => {
  const { call } = await team();
  const [ann, bob, cat] = (await call("agent.list")).agents;
  expect((await call("agent.list", { role: "tester" })).agents).toEqual([bob, cat]);
  expect(await call("agent.register", { agent_id: "ann", role: "tester" })).toEqual({ ...ann, role: "tester" });
  expect((await call("agent.list", { role: "planner" })).agents).toEqual([]);
});

test("starting a session ends the open one, and sending needs an active one", async () => {
  const { call } = await team();
  const { session_id, started_at } = await call("session.start", { agent_id: "ann" });
  expect((await call("session.list", { agent_id: "ann" })).sessions).toMatchObject([
    { session_id: 1, ended_at: started_at },
    { session_id: 4, ended_at: null },
  ]);
  await call("session.end", { session_id: 1 });
  await call("message.send", { from: "ann", body: "still here" });
  const ended = await call("session.end", { session_id });
  expect(await call("session.end", { session_id })).toEqual(ended);
  await expect(call("message.send", { from: "ann", body: "x" })).rejects.toMatchObject({ code: "NO_ACTIVE_SESSION" });
  expect((await call("session.list", { active: true })).sessions.map((each) => each.agent_id)).toEqual(["bob", "cat"]);
});

test("an inbox holds broadcasts, directed messages and those of the groups that its owner is in now", async () => {
  const { call, client } = await team();
  await call("group.create", { name: "qa", roles: ["tester"] });
  await call("group.create", { name: "leads", agents: ["ann", "cat"] });
  await call("message.send", { from: "ann", body: "all" });
  await call("message.send", { from: "ann", to: "bob", body: "bob" });
  await call("message.send", { from: "bob", group: "qa", body: "qa", reply_to: 2 });
  await call("message.send", { from: "bob", group: "leads", body: "leads" });
  await call("message.send", { from: "ann", to: "ann", body: "note" });
  expect(await bodies(client, "ann")).toEqual(["leads", "note"]);
  expect(await bodies(client, "bob")).toEqual(["all", "bob"]);
  expect(await bodies(client, "cat")).toEqual(["all", "qa", "leads"]);

  await call("agent.register", { agent_id: "ann", role: "tester" });
  await call("agent.register", { agent_id: "cat", role: "planner" });
  expect(await bodies(client, "ann")).toEqual(["qa", "leads", "note"]);
  expect(await bodies(client, "cat")).toEqual(["all", "leads"]);
  expect(await call("group.info", { name: "qa" })).toMatchObject({ members: ["ann", "bob"] });
});

test("pages count from 1, newest first, ten by default, and read marks belong to one agent", async () => {
  const { call } = await team();
  for (let n = 1; n <= 12; n++) await call("message.send", { from: "ann", body: `${n}` });
  const ids = async (params: object) => (await call("message.list", params)).messages.map((each) => each.message_id);
  expect(await ids({ inbox: "bob" })).toEqual([12, 11, 10, 9, 8, 7, 6, 5, 4, 3]);
  for (const inbox of ["bob", undefined]) {
    expect(await ids({ inbox, page: 2 })).toEqual([2, 1]);
    expect(await ids({ inbox, page: 3 })).toEqual([]);
  }
  expect(await call("message.markRead", { agent_id: "bob", message_ids: [12, 10, 10] })).toEqual({ marked: 2 });
  expect(await call("message.markRead", { agent_id: "bob", message_ids: [12, 1] })).toEqual({ marked: 1 });
  expect(await ids({ inbox: "bob", unread: true, page_size: 2 })).toEqual([11, 9]);
  expect(await call("message.list", { inbox: "bob" })).toMatchObject({ total: 12, unread: 9, total_pages: 2 });
  expect(await call("message.list", { inbox: "cat" })).toMatchObject({ unread: 12 });
});

test("ten senders of 100 messages each lose none, also after a restart", async () => {
  const { dir, stop } = await running();
  const senders = Array.from({ length: 10 }, (_, index) => `sender_${index}`);
  const texts = Array.from({ length: 100 }, (_, index) => `${index}`);
  await Promise.all(
    senders.map(async (agent_id) => {
      const client = await connected(dir);
      await client.call("agent.register", { agent_id, role: "tester" });
      await client.call("session.start", { agent_id });
      for (const body of texts) await client.call("message.send", { from: agent_id, body });
    }),
  );
  await stop();
  const { call } = await running(dir);
  const pages = await Promise.all(senders.map((_, index) => call("message.list", { page: index + 1, page_size: 100 })));
  const messages = pages.flatMap((page) => page.messages).reverse();
  expect(new Set(messages.map((each) => each.message_id)).size).toBe(1000);
  for (const sender of senders) {
    expect(messages.filter(({ from }) => from === sender).map(({ body }) => body)).toEqual(texts);
  }
});

test("separate daemons share nothing", async () => {
  const [first, second] = [await team(), await running()];
  await first.call("message.send", { from: "ann", body: "here" });
  expect(await second.call("health")).toMatchObject({ agents: 0, messages: 0, log_bytes: 0 });
  await second.stop();
  expect(await first.call("health")).toMatchObject({ status: "ok", agents: 3, messages: 1 });
});
