/** The commands that filter lines. Each reads one file or its input, as bytes, and passes on what it can after each read. */
import { type Builtin, type Call, print, takeFlags, unsupported } from "./call";
import { readFrom } from "./file-commands";
import { fromRegex, literally } from "./patterns";

const DEFAULT_LINES = 10;
const ERROR_STATUS = 2;

/** One character for each byte. */
const asBytes = (text: string): string => Buffer.from(text).toString("latin1");
const chomp = (line: string): string => line.replace(/\n$/, "");

/** Prints what `convert` makes of each line, which has its newline if there is one, for as long as it `wantsMore`. */
function filter(
  call: Call,
  paths: string[],
  convert: (line: string) => string,
  wantsMore = (): boolean => true,
): number {
  if (paths.length > 1) unsupported(call);
  let [partial, status] = ["", 0];
  function pass(lines: string[]): boolean {
    status ||= print(call, Buffer.from(lines.map((line) => (wantsMore() ? convert(line) : "")).join(""), "latin1"));
    return status === 0 && wantsMore();
  }
  const failed = readFrom(call, paths, (bytes) => {
    const lines = (partial + Buffer.from(bytes).toString("latin1")).split(/(?<=\n)/);
    partial = lines.at(-1)?.endsWith("\n") ? "" : (lines.pop() as string);
    return pass(lines);
  });
  if (partial) pass([partial]);
  return failed || status;
}

/** Reads `-n 3`, `-n3` or `-3`. */
function takeCount(call: Call): [count: number, paths: string[]] {
  const [first = "", second, ...rest] = call.args;
  const args = first === "-n" ? [`-${second}`, ...rest] : call.args;
  const count = /^-n?(\d+)$/.exec(args[0] ?? "")?.[1];
  return [Number(count ?? DEFAULT_LINES), takeFlags({ ...call, args: args.slice(count ? 1 : 0) }, "")[1]];
}

function head(call: Call): number {
  const [count, paths] = takeCount(call);
  let seen = 0;
  return filter(
    call,
    paths,
    (line) => (seen++, line),
    () => seen < count,
  );
}

function tail(call: Call): number {
  const [[count, paths], kept] = [takeCount(call), [] as string[]];
  const status = filter(call, paths, (line) => (kept.push(line) > count && kept.shift(), ""));
  return status || print(call, Buffer.from(kept.join(""), "latin1"));
}

function wc(call: Call): number {
  const [flag, paths] = takeFlags(call, "clw");
  const counted = { c: /[^]/g, l: /\n/g, w: /[^ \t-\r]+/g }[flag] ?? unsupported(call);
  let count = 0;
  const status = filter(call, paths, (line) => ((count += line.match(counted)?.length ?? 0), ""));
  return status || print(call, `${[count, ...paths].join(" ")}\n`);
}

function grep(call: Call): number {
  const [flags, [given = unsupported(call), ...paths]] = takeFlags(call, "EFciqv");
  const [text, caseFlag] = [asBytes(given), flags.includes("i") ? "i" : ""];
  const regex = flags.includes("F")
    ? new RegExp(literally(text), caseFlag)
    : fromRegex(text, flags.includes("E"), caseFlag);
  if (regex === undefined || text.includes("\n")) return unsupported(call);
  let count = 0;
  const select = (line: string): string => {
    if (regex.test(chomp(line)) === flags.includes("v")) return "";
    count++;
    return /[cq]/.test(flags) ? "" : `${chomp(line)}\n`;
  };
  if (filter(call, paths, select, () => count === 0 || !flags.includes("q"))) return ERROR_STATUS;
  if (flags.includes("c") && !flags.includes("q") && print(call, `${count}\n`)) return ERROR_STATUS;
  return count > 0 ? 0 : 1;
}

/** One `s` command. Of two alternatives POSIX takes the longer and JavaScript the first, so those are left out. */
function sed(call: Call): number {
  const [flags, [script = "", ...paths]] = takeFlags(call, "Ee");
  const [, delimiter = "", from = "", to = "", global = ""] =
    /^s([^\w\\\n])((?:\\.|(?!\1)[^\\\n])+)\1((?:\\[^\n0A-Za-z]|(?!\1)[^\\\n])*)\1(g?)$/.exec(asBytes(script)) ??
    unsupported(call);
  if (from.includes("|") || (from.includes(`\\${delimiter}`) && /[(){}+?]/.test(delimiter))) unsupported(call);
  const regex = fromRegex(from, flags.includes("E"), global) ?? unsupported(call);
  const replacement = to.replace(/\\(\d)|\\(.)|[&$]/g, (whole, group?: string, quoted: string = whole) =>
    group ? `$0${group}` : whole === "&" ? "$&" : quoted.replace("$", "$$$$"),
  );
  const substitute = (line: string): string =>
    chomp(line).replace(regex, replacement) + (line.endsWith("\n") ? "\n" : "");
  return filter(call, paths, substitute) && ERROR_STATUS;
}

export const TEXT_COMMANDS: Record<string, Builtin> = { grep, head, sed, tail, wc };
