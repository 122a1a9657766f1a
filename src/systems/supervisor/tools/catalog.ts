// Finds the tools of the enabled extensions, and calls them. The master config and the folders are read at each request,
// so a change counts at once. Only what a file exports is remembered, for as long as it and the keys stay the same.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isMissing, log, messageOf } from "../errors";
import { enabledExtensions } from "../extensions";
import { MODULE_FILE, isTable, own } from "../files";
import type { Layout } from "../files";
import { redact } from "../keys/redact";
import { environmentWith, usableKeys } from "../keys/store";
import { readMasterConfig } from "../master-config";
import { runJob } from "./jobs";
import { compileSchema } from "./schema";
import type { InputCheck } from "./schema";
import type { FileContents, Job, ToolDescription, ToolResult } from "./tool";

const MAX_LOAD_MS = 10_000;
/** A file may fail for a passing reason. But one that hangs must not hold up every request. */
const RETRY_FAILED_MS = 60_000;

export interface FoundTool extends ToolDescription {
  extension: string;
  /** Relative to extensions/. */
  file: string;
  enabledInMcp: boolean;
  check: InputCheck;
}

export interface Listing {
  tools: FoundTool[];
  problems: { file: string; reason: string }[];
}

interface Loaded {
  tools: (ToolDescription & { check: InputCheck })[];
  faults: string[];
}

interface Remembered {
  stamp: string;
  loaded: Promise<Loaded>;
  retryAt: number;
}

type Source = Loaded & { extension: string; file: string };

function stampOf(path: string): string {
  const { ino, size, mtimeMs } = statSync(path);
  return `${ino} ${size} ${mtimeMs}`;
}

export class Catalog {
  private readonly remembered = new Map<string, Remembered>();

  constructor(
    private readonly layout: Layout,
    private readonly timeoutMs: number,
  ) {}

  /** Of two tools with one name, that of the first extension and file in alphabetical order counts. */
  async list(): Promise<Listing> {
    const config = readMasterConfig(this.layout);
    const extensions = enabledExtensions(this.layout, config).sort();
    const sources = await Promise.all(extensions.flatMap((extension) => this.sourcesIn(extension)));
    const tools = new Map<string, FoundTool>();
    const problems: Listing["problems"] = [];
    for (const { extension, file, tools: exported, faults } of sources) {
      problems.push(...faults.map((reason) => ({ file, reason })));
      for (const tool of exported) {
        const first = tools.get(tool.name);
        const settings = own(config.tool_configs, tool.name);
        const enabledInMcp = isTable(settings) && settings.enabled_in_mcp === true;
        if (first) problems.push({ file, reason: `${tool.name}: the name is taken by ${first.file}` });
        else tools.set(tool.name, { ...tool, extension, file, enabledInMcp });
      }
    }
    return { tools: [...tools.values()], problems };
  }

  async call({ name, file, check }: FoundTool, input: unknown, signal?: AbortSignal): Promise<ToolResult> {
    const fault = check(input);
    if (fault) return { text: `${name} was not run: ${fault}`, isError: true };
    const call = { name, input, root: this.layout.root };
    const result = await this.run({ file: join(this.layout.extensions, file), call }, this.timeoutMs, signal);
    return result.isError ? { text: `${name} failed: ${result.text}`, isError: true } : result;
  }

  private sourcesIn(extension: string): Promise<Source>[] {
    const folder = `${extension}/tools`;
    const unreadable = (file: string, error: unknown): Source => {
      return { extension, file, tools: [], faults: [`it cannot be read: ${messageOf(error)}`] };
    };
    let names: string[];
    try {
      names = readdirSync(join(this.layout.extensions, folder));
    } catch (error) {
      return isMissing(error) ? [] : [Promise.resolve(unreadable(folder, error))];
    }
    const files = names.filter((name) => MODULE_FILE.test(name)).map((name) => `${folder}/${name}`);
    return files.sort().map((file) =>
      this.contentsOf(join(this.layout.extensions, file)).then(
        (loaded) => ({ ...loaded, extension, file }),
        (error) => unreadable(file, error),
      ),
    );
  }

  private async contentsOf(path: string): Promise<Loaded> {
    // A file may fail to load for want of a key.
    const stamp = `${stampOf(path)} ${existsSync(this.layout.keys) && stampOf(this.layout.keys)}`;
    const known = this.remembered.get(path);
    if (known?.stamp === stamp && performance.now() < known.retryAt) return known.loaded;
    const loaded = this.load(path).catch((error) => {
      entry.retryAt = performance.now() + RETRY_FAILED_MS;
      return { tools: [], faults: [`it failed to load: ${messageOf(error)}`] };
    });
    const entry: Remembered = { stamp, loaded, retryAt: Infinity };
    this.remembered.set(path, entry);
    return loaded;
  }

  private async load(file: string): Promise<Loaded> {
    const { text, isError } = await this.run({ file }, Math.min(this.timeoutMs, MAX_LOAD_MS));
    if (isError) throw new Error(text);
    const { tools, faults } = JSON.parse(text) as FileContents;
    const loaded: Loaded = { tools: [], faults };
    for (const tool of tools) {
      try {
        loaded.tools.push({ ...tool, check: compileSchema(tool.inputSchema) });
      } catch (error) {
        faults.push(`${tool.name}: inputSchema is not valid: ${messageOf(error)}`);
      }
    }
    return loaded;
  }

  private async run(job: Job, timeoutMs: number, signal?: AbortSignal): Promise<ToolResult> {
    const keys = usableKeys(this.layout);
    const onOutput = (text: string): void => log(`${job.file} printed: ${redact(text, keys).trimEnd()}`);
    const result = await runJob(job, { env: environmentWith(keys), timeoutMs, signal, onOutput });
    return result.isError ? { text: redact(result.text, keys), isError: true } : result;
  }
}
