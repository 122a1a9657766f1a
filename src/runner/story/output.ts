/** The end of what the processes of a run printed, cut so that the message of an error is not pushed out by its stack. */
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { clip } from "../../oracle/show";

const MAX_LINES = 8;
const MAX_LINE_CHARACTERS = 500;
/** Of a line that has not ended yet. Its start is kept. */
const MAX_PENDING_CHARACTERS = 4000;

/** As V8 prints one, or as code that was compiled from Dart does. */
const FRAME = /^\s+at .*(?::\d+\)?|<anonymous>\)?|\(index \d+\))(?: \{|,)?$|^\S+\.js \d+:\d+ +\S+$/;
/** An error of a simulated builtin begins with frames in these folders. */
const SIMULATED = ["node", "sim", "loader"].map((folder) => path.join(__dirname, "../..", folder, path.sep));
const TRAILER = /^Node\.js v[\d.]+$/;
/** An indented one is a cause or a property of another. */
const ERROR = /^(?:\S.*?)?(?:Error|Exception)(?: \[\w+\])?: /;

const isSimulated = (frame: string): boolean => SIMULATED.some((folder) => frame.includes(folder));

interface Line {
  number: number;
  text: string;
}

export class Output {
  /** By its writer, so that the halves of two lines are not joined. */
  private readonly pending = new Map<object, string>();
  private readonly lines: Line[] = [];
  private error: Line | undefined;
  private count = 0;

  add(writer: object, data: string | Uint8Array): void {
    const lines = `${this.pending.get(writer) ?? ""}${Buffer.from(data).toString()}`.split("\n");
    this.pending.set(writer, (lines.pop() as string).slice(0, MAX_PENDING_CHARACTERS));
    for (const line of lines) this.keep(line);
  }

  /** The last lines, and before them the last error if it is older. */
  finish(): string[] {
    for (const line of this.pending.values()) this.keep(line);
    this.pending.clear();
    const { error, lines } = this;
    const texts = lines.map(({ text }) => text);
    if (!error || lines.includes(error)) return texts;
    return [error.text, ...(lines[0]?.number === error.number + 1 ? [] : ["..."]), ...texts];
  }

  private keep(raw: string): void {
    const plain = stripVTControlCharacters(raw.slice(0, MAX_PENDING_CHARACTERS)).trimEnd();
    // A progress bar writes over its line.
    const text = clip(plain.slice(plain.lastIndexOf("\r") + 1).replaceAll("\t", "  "), MAX_LINE_CHARACTERS);
    if (text === "" || TRAILER.test(text)) return;
    // The first frame of the program's own says where.
    if (FRAME.test(text) && (isSimulated(text) || FRAME.test(this.lines.at(-1)?.text ?? ""))) return;
    const line = { number: this.count++, text };
    if (ERROR.test(text)) this.error = line;
    if (this.lines.push(line) > MAX_LINES) this.lines.shift();
  }
}
