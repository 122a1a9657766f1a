import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { codeOf, MessageLogError, messageOf, type RpcCode } from "./errors";
import { LineSplitter, parseLine } from "./lines";
import { MAX_REQUEST_BYTES, socketPath, type Method, type Params, type Result } from "./protocol";

const DEFAULT_TIMEOUT_MS = 30_000;
const IN_DOUBT = "A change that was under way may have been stored or not: look before repeating it.";

export interface ClientOptions {
  /** How long a call waits for its reply (default: 30 seconds). */
  timeoutMs?: number;
}

interface Reply {
  id: number;
  result?: unknown;
  error?: { message: string; data: { code: RpcCode } };
}

interface Waiting {
  resolve: (result: unknown) => void;
  reject: (error: Error) => void;
  timer: NodeJS.Timeout;
}

/** One connection to a daemon. Calls may overlap. It never repeats one, and is of no more use after a lost connection. */
export class Client {
  private readonly waiting = new Map<number, Waiting>();
  private lastId = 0;
  private failure: MessageLogError | undefined;

  private constructor(
    private readonly socket: Socket,
    private readonly timeoutMs: number,
  ) {
    const splitter = new LineSplitter(Infinity);
    socket.on("data", (chunk: Buffer) => {
      try {
        for (const line of splitter.push(chunk)) this.receive(parseLine(line as Buffer) as Reply);
      } catch (error) {
        this.fail("CONNECTION_LOST", `The daemon's reply makes no sense (${messageOf(error)}).`);
      }
    });
    socket.on("error", (error) => this.fail("CONNECTION_LOST", `The connection failed (${error.message}).`));
    socket.on("close", () => this.fail("CONNECTION_LOST", "The daemon closed the connection."));
  }

  /** Connects to the daemon of the folder `dir`, or rejects with NOT_RUNNING. */
  static async connect(dir: string, { timeoutMs = DEFAULT_TIMEOUT_MS }: ClientOptions = {}): Promise<Client> {
    const client = new Client(connect(socketPath(dir)), timeoutMs);
    try {
      await once(client.socket, "connect");
    } catch (error) {
      if (codeOf(error) !== "ENOENT" && codeOf(error) !== "ECONNREFUSED") throw error;
      throw new MessageLogError("NOT_RUNNING", `No daemon is running in ${dir}. Start one with the daemon command.`);
    }
    return client;
  }

  /** Rejects with a `MessageLogError`: the daemon's own, or CONNECTION_LOST or TIMEOUT. */
  call<Name extends Method>(method: Name, params?: Params<Name>): Promise<Result<Name>> {
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      const id = ++this.lastId;
      const request = JSON.stringify({ jsonrpc: "2.0", id, method, params });
      // The daemon would refuse it too, but without an id to tell which call it means.
      if (Buffer.byteLength(request) > MAX_REQUEST_BYTES)
        throw new MessageLogError("INVALID_REQUEST", `A request may have ${MAX_REQUEST_BYTES} bytes at most`);
      const giveUp = (): void => this.fail("TIMEOUT", `${method} got no reply within ${this.timeoutMs} ms.`);
      this.waiting.set(id, {
        resolve: resolve as Waiting["resolve"],
        reject,
        timer: setTimeout(giveUp, this.timeoutMs),
      });
      this.socket.write(`${request}\n`);
    });
  }

  /** Calls that are still waiting reject. */
  close(): void {
    this.fail("CONNECTION_LOST", "The client was closed.");
  }

  private receive({ id, result, error }: Reply): void {
    const call = this.waiting.get(id);
    if (!call) throw new Error(error?.message ?? `no call has the id ${id}`);
    if (error) call.reject(new MessageLogError(error.data.code, error.message));
    else call.resolve(result);
    clearTimeout(call.timer);
    this.waiting.delete(id);
  }

  private fail(code: "CONNECTION_LOST" | "TIMEOUT", cause: string): void {
    this.failure ??= new MessageLogError(code, `${cause} ${IN_DOUBT}`);
    this.socket.destroy();
    for (const { reject, timer } of this.waiting.values()) {
      clearTimeout(timer);
      reject(this.failure);
    }
    this.waiting.clear();
  }
}
