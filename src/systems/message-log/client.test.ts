// The client, against daemons that are absent, silent or wrong.
import { once } from "node:events";
import net from "node:net";
import { Client, socketPath } from ".";
import { folderWith } from "./testing/prepared";

const servers: net.Server[] = [];
afterEach(() => {
  jest.useRealTimers();
  for (const server of servers.splice(0)) server.close();
});

async function clientOf(serve: (socket: net.Socket) => unknown) {
  const { dir } = folderWith({});
  const server = net.createServer((socket) => socket.on("error", () => {}).once("data", () => serve(socket)));
  servers.push(server);
  await once(server.listen(socketPath(dir)), "listening");
  return Client.connect(dir, { timeoutMs: 60_000 });
}

const error = (code: string, mentions: string) => ({
  name: "MessageLogError",
  code,
  message: expect.stringContaining(mentions),
});

test("a dead socket means that no daemon runs, and any other error comes through", async () => {
  const { dir, at } = folderWith({ "daemon.sock": "" });
  await expect(Client.connect(dir)).rejects.toMatchObject(error("NOT_RUNNING", dir));
  await expect(Client.connect(at("daemon.sock"))).rejects.toMatchObject({ code: "ENOTDIR" });
});

test.each<[string, (socket: net.Socket) => unknown, string]>([
  ["closes the connection", (socket) => socket.end(), "closed the connection"],
  ["answers another call", (socket) => socket.write('{"id":99,"result":{}}\n'), "99"],
  ["sends an error without an id", (socket) => socket.write('{"id":null,"error":{"message":"Eh?"}}\n'), "Eh?"],
])("when the daemon %s, every call gets that first cause, even after close", async (_, serve, cause) => {
  const client = await clientOf(serve);
  await expect(client.call("health")).rejects.toMatchObject(error("CONNECTION_LOST", cause));
  client.close();
  await expect(client.call("group.list")).rejects.toMatchObject(error("CONNECTION_LOST", cause));
});

test("an error of the connection is passed on", async () => {
  const connect = jest.spyOn(net, "connect");
  const reply = (await clientOf(() => {})).call("health");
  connect.mock.results[0]!.value.destroy(new Error("read ECONNRESET"));
  await expect(reply).rejects.toMatchObject(error("CONNECTION_LOST", "ECONNRESET"));
});

test("a timeout names the method", async () => {
  const client = await clientOf(() => {});
  jest.useFakeTimers();
  const reply = client.call("health");
  jest.advanceTimersByTime(60_000);
  await expect(reply).rejects.toMatchObject(error("TIMEOUT", "health"));
});

test("closing rejects a call that waits, and warns that it may have been stored", async () => {
  const client = await clientOf(() => {});
  const reply = client.call("health");
  client.close();
  await expect(reply).rejects.toMatchObject(error("CONNECTION_LOST", "may have been stored"));
});
