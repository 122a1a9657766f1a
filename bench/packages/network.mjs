// The first example in the README of each package that uses the network. Every peer is a server on loopback.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { createRequire } from "node:module";
import net from "node:net";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

const require = createRequire(import.meta.url);
const HOST = "127.0.0.1";

/** Gives what `visit` makes of the server's URL. */
async function serving(server, visit) {
  await once(server.listen(0, HOST), "listening");
  try {
    return await visit(`http://${HOST}:${server.address().port}`);
  } finally {
    server.close().closeAllConnections?.();
  }
}

const echo = () =>
  http.createServer(async (request, response) => {
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ method: request.method, url: request.url, body: await text(request) }));
  });
const get = async (url, init) => (await fetch(url, init)).text();

/** Accepts any mail. */
const mailServer = () =>
  net.createServer(async (socket) => {
    let inData = false;
    socket.write("220 ready\r\n");
    for await (const line of createInterface(socket)) {
      if (inData && line !== ".") continue;
      inData = line === "DATA";
      socket.write(inData ? "354 go on\r\n" : "250 ok\r\n");
    }
  });

export default {
  async "@grpc/grpc-js"() {
    const grpc = require("@grpc/grpc-js");
    const proto =
      'syntax = "proto3"; message Text { string text = 1; } service Greeter { rpc Greet (Text) returns (Text); }';
    fs.writeFileSync("greeter.proto", proto);
    const { Greeter } = grpc.loadPackageDefinition(require("@grpc/proto-loader").loadSync("greeter.proto"));
    const server = new grpc.Server();
    server.addService(Greeter.service, { Greet: ({ request }, done) => done(null, { text: `hello ${request.text}` }) });
    const insecure = grpc.ServerCredentials.createInsecure();
    const port = await new Promise((done) => server.bindAsync(`${HOST}:0`, insecure, (_error, bound) => done(bound)));
    const client = new Greeter(`${HOST}:${port}`, grpc.credentials.createInsecure());
    const reply = await new Promise((done) => client.Greet({ text: "you" }, (error, got) => done(error ?? got)));
    client.close();
    server.forceShutdown();
    return reply;
  },
  async axios() {
    const { default: axios } = await import("axios");
    return serving(echo(), async (url) => (await axios.get(`${url}/user`, { params: { ID: 1 }, proxy: false })).data);
  },
  async formidable() {
    const { default: formidable } = await import("formidable");
    const server = http.createServer(async (request, response) => {
      const [fields, { upload }] = await formidable({ uploadDir: "." }).parse(request);
      response.end(JSON.stringify([fields, fs.readFileSync(upload[0].filepath, "utf8")]));
    });
    const body = new FormData();
    body.append("title", "a note");
    body.append("upload", new Blob(["hello"]), "note.txt");
    return serving(server, (url) => get(url, { method: "POST", body }));
  },
  async "get-port"() {
    return (await (await import("get-port")).default()) > 1024;
  },
  async "http-proxy"() {
    return serving(echo(), (target) => {
      const proxy = require("http-proxy").createProxyServer({ target });
      const server = http.createServer((request, response) => proxy.web(request, response));
      return serving(server, (url) => get(`${url}/through`));
    });
  },
  async koa() {
    const app = new (require("koa"))();
    app.use((context) => void (context.body = "Hello Koa"));
    return serving(http.createServer(app.callback()), get);
  },
  async nock() {
    const { default: nock } = await import("nock");
    return serving(echo(), async (url) => {
      nock(url).get("/license").twice().reply(200, { key: "mit" });
      return [await text((await once(http.get(`${url}/license`), "response"))[0]), await get(`${url}/license`)];
    });
  },
  async "node-fetch"() {
    const { default: nodeFetch } = await import("node-fetch");
    return serving(echo(), async (url) => (await nodeFetch(url)).text());
  },
  async nodemailer() {
    const { default: nodemailer } = await import("nodemailer");
    return serving(mailServer(), async (url) => {
      const transport = nodemailer.createTransport({ host: "localhost", port: Number(new URL(url).port) });
      return (await transport.sendMail({ from: "a@localhost", to: "b@localhost", subject: "Hi", text: "Hi" })).accepted;
    });
  },
  async "serve-static"() {
    fs.writeFileSync("index.html", "<p>hello");
    const serve = require("serve-static")(".", { index: ["index.html"] });
    const server = http.createServer((request, response) => serve(request, response, () => response.end("none")));
    return serving(server, get);
  },
  async "socket.io"() {
    const server = http.createServer();
    const io = require("socket.io")(server);
    io.on("connection", (client) => client.on("event", (data, reply) => reply(data + 1)));
    return serving(server, async (url) => {
      const client = require("socket.io-client")(url);
      const reply = await client.emitWithAck("event", 1);
      client.close();
      await io.close();
      return reply;
    });
  },
  async superagent() {
    return serving(echo(), async (url) => {
      return (await require("superagent").post(`${url}/pet`).send({ name: "Manny" }).set("accept", "json")).body;
    });
  },
  async supertest() {
    return (await require("supertest")(echo()).get("/user").expect("Content-Type", /json/).expect(200)).body;
  },
  async undici() {
    const undici = await import("undici");
    return serving(echo(), async (url) => {
      const first = await (await undici.request(`${url}/data`)).body.json();
      undici.setGlobalDispatcher(new undici.Agent({ keepAliveTimeout: 10_000 }));
      return [first, await (await undici.fetch(`${url}/data`)).json(), await get(url, { method: "PUT", body: "a" })];
    });
  },
  async ws() {
    const { default: WebSocket, WebSocketServer } = await import("ws");
    const server = http.createServer();
    const sockets = new WebSocketServer({ server, perMessageDeflate: { threshold: 1 } });
    sockets.on("connection", (socket) => socket.on("message", (data) => socket.send(`got ${data}`)));
    return serving(server, async (url) => {
      const client = new WebSocket(url.replace("http", "ws"));
      await once(client, "open");
      client.send("something");
      const [reply] = await once(client, "message");
      client.close();
      return String(reply);
    });
  },
};
