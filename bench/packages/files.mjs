// The first example in the README of each package that works on files. Each runs in an empty folder and gives what it saw.
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";

const require = createRequire(import.meta.url);

function plant(files) {
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }
}
const TREE = { "src/index.js": "1", "src/lib/a.js": "2", "node_modules/x/index.js": "3", ".editorconfig": "" };
const read = (file) => fs.readFileSync(file, "utf8");

function zipOfOne() {
  const zip = new (require("adm-zip"))();
  zip.addFile("folder/note.txt", Buffer.from("hello"));
  zip.writeZip("one.zip");
}

export default {
  async "adm-zip"() {
    zipOfOne();
    const zip = new (require("adm-zip"))("one.zip");
    zip.extractAllTo("out", true);
    return [zip.getEntries().map((entry) => entry.entryName), read("out/folder/note.txt")];
  },
  async archiver() {
    const { ZipArchive } = await import("archiver");
    plant(TREE);
    const [output, archive] = [fs.createWriteStream("all.zip"), new ZipArchive({ zlib: { level: 9 } })];
    archive.pipe(output);
    archive.append(fs.createReadStream("src/index.js"), { name: "streamed.js" });
    archive.append("text", { name: "text.txt" }).directory("src", "copy").glob("*/lib/*.js");
    await Promise.all([archive.finalize(), once(output, "close")]);
    return new (require("adm-zip"))("all.zip")
      .getEntries()
      .map((entry) => entry.entryName)
      .sort();
  },
  async chokidar() {
    const { default: chokidar } = await import("chokidar");
    plant(TREE);
    const seen = [];
    const watcher = chokidar.watch("src").on("all", (event, file) => seen.push(`${event} ${file}`));
    await once(watcher, "ready");
    plant({ "src/new.js": "" });
    await once(watcher, "add");
    await watcher.close();
    return seen.sort();
  },
  async cosmiconfig() {
    const { cosmiconfig, cosmiconfigSync } = require("cosmiconfig");
    plant({ ".toolrc.yaml": "a: 1", "other.config.cjs": "module.exports = { b: 2 }" });
    return [(await cosmiconfig("tool").search()).config, cosmiconfigSync("other").search().config];
  },
  async dotenv() {
    plant({ ".env": "HELLO=world" });
    require("dotenv").config({ quiet: true });
    return process.env.HELLO;
  },
  async "extract-zip"() {
    zipOfOne();
    await require("extract-zip")("one.zip", { dir: path.resolve("out") });
    return read("out/folder/note.txt");
  },
  async "fast-glob"() {
    plant(TREE);
    return (await require("fast-glob")([".editorconfig", "**/index.js"], { dot: true })).sort();
  },
  async "find-up"() {
    const { findUp } = await import("find-up");
    plant(TREE);
    process.chdir("src/lib");
    return path.relative(".", await findUp(["missing.png", ".editorconfig"]));
  },
  async "flat-cache"() {
    const { FlatCache } = await import("flat-cache");
    const [cache, again] = [new FlatCache(), new FlatCache()];
    cache.setKey("key", "value");
    cache.save();
    again.load();
    return again.getKey("key");
  },
  async glob() {
    const { glob, globSync } = await import("glob");
    plant(TREE);
    const options = { ignore: "node_modules/**", signal: AbortSignal.timeout(10_000) };
    return [(await glob("**/*.js", options)).sort(), globSync("{src,lib}/*.js")];
  },
  async "graceful-fs"() {
    plant(TREE);
    return new Promise((done) => require("graceful-fs").readFile("src/index.js", "utf8", (_error, text) => done(text)));
  },
  async jiti() {
    const { createJiti } = await import("jiti");
    plant({
      "a.ts": 'import { b } from "./b"; export const a: number = b + 1;',
      "b.ts": "export const b: number = 1;",
    });
    return (await createJiti(pathToFileURL("main.js").href, { fsCache: false }).import("./a.ts")).a;
  },
  async log4js() {
    const log4js = require("log4js");
    const file = { type: "file", filename: "app.log", layout: { type: "messagePassThrough" } };
    log4js.configure({ appenders: { file }, categories: { default: { appenders: ["file"], level: "error" } } });
    const logger = log4js.getLogger();
    logger.level = "debug";
    logger.debug("a message");
    await new Promise((done) => log4js.shutdown(done));
    return read("app.log");
  },
  async rimraf() {
    plant(TREE);
    await (await import("rimraf")).rimraf("./src");
    return fs.readdirSync(".");
  },
  async tar() {
    const { create, extract } = await import("tar");
    plant(TREE);
    await create({ file: "demo.tgz", gzip: true }, ["src"]);
    fs.mkdirSync("out");
    await extract({ file: "demo.tgz", cwd: "out" });
    return read("out/src/lib/a.js");
  },
  async tmp() {
    const tmp = require("tmp");
    tmp.setGracefulCleanup();
    const [file, remove] = await new Promise((done) => tmp.file((_error, name, _fd, cleanup) => done([name, cleanup])));
    const existed = fs.existsSync(file);
    await new Promise((done) => remove(done));
    return [existed, fs.existsSync(file)];
  },
  async winston() {
    const { createLogger, format, transports } = require("winston");
    const files = [{ filename: "error.log", level: "error" }, { filename: "combined.log" }];
    const sinks = files.map((options) => new transports.File(options));
    const logger = createLogger({ format: format.json(), defaultMeta: { service: "users" }, transports: sinks });
    logger.add(new transports.Console({ format: format.simple() }));
    logger.info("one").error("two");
    await once(process, "beforeExit");
    return files.map(({ filename }) => read(filename));
  },
};
