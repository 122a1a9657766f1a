// One start of the program in a root of its own, with its default intervals and with its log kept.
import { fork } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { MAIN, PORT, send } from "./client";

export type Files = Record<string, string | object>;

export class Trial {
  log = "";
  readonly bootstrap: ReturnType<typeof fork>;
  readonly exited: Promise<number | null>;

  static makeRoot(dir: string, files: Files): string {
    const root = mkdtempSync(`${dir}/root-`);
    for (const [path, contents] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), typeof contents === "string" ? contents : JSON.stringify(contents));
    }
    return root;
  }

  constructor(
    readonly root: string,
    args: readonly string[] = ["--root", root],
  ) {
    const env = { NODE_OPTIONS: `--require "${join(__dirname, "hang.ts")}"` };
    this.bootstrap = fork(MAIN, args, { cwd: root, env, silent: true });
    for (const stream of [this.bootstrap.stdout, this.bootstrap.stderr])
      stream?.on("data", (text) => (this.log += text));
    this.exited = new Promise((resolve) => this.bootstrap.on("exit", resolve));
  }

  /** Gives the pid of the next supervisor that serves. */
  nextPid(): Promise<number> {
    return new Promise((resolve, reject) => {
      this.bootstrap.once("message", ({ pid }: { pid: number }) => resolve(pid));
      void this.exited.then((code) => reject(new Error(`the bootstrap ended (${code}): ${this.log}`)));
    });
  }

  async ask<Body>(method: string, path: string, body?: object): Promise<{ status: number; body: Body }> {
    const { status, text } = await send(PORT, method, path, body && JSON.stringify(body));
    return { status, body: JSON.parse(text) as Body };
  }

  read(path: string): string {
    return readFileSync(join(this.root, path), "utf8");
  }

  stop(): Promise<number | null> {
    this.bootstrap.kill();
    return this.exited;
  }
}
