/** Sorts thrown values by what can have caused them. */
import type { ThrownError } from "../types/history";
import { describeThrown } from "./show";

const MAX_CAUSES = 8;

/** V8 marks its own errors in no way but by their wording, to which code may add a prefix. error-kinds.test.ts raises each on the running Node. */
const LANGUAGE_MESSAGES: Readonly<Record<string, RegExp>> = {
  ReferenceError: / is not defined|before initialization|Must call super constructor|may only be called once/,
  TypeError: new RegExp(
    [
      /Cannot (read|set) propert(y|ies) /,
      /Cannot (read|write) private member /,
      /Cannot (destructure |use 'in' operator|assign to read only property|mix BigInt|convert .+ to )/,
      /Cannot (add|create|define|redefine|delete) property /,
      /Cannot perform .+ on a /,
      / is not (a function|a constructor|(async )?iterable|an entry object|callable)\b/,
      /Assignment to constant variable/,
      /Class (constructors? .*cannot be invoked|extends value )/,
      /Constructor \w+ requires 'new'/,
      /Converting circular structure to JSON|Do not know how to serialize a BigInt/,
      /Right-hand side of 'instanceof'/,
      /Reduce of empty array/,
      /Spread syntax requires|Found non-callable @@iterator|Iterator result .+ is not an object/,
      /Receiver must be | called on (incompatible receiver|null or undefined|non-object)/,
      /Invalid value used (as weak map key|in weak set)|Chaining cycle detected/,
      /The comparison function must be|Object prototype may only be|CreateListFromArrayLike/,
    ]
      .map(({ source }) => source)
      .join("|"),
  ),
};
const LANGUAGE_RANGE_MESSAGES = /^Invalid (array length|typed array length|string length|time value|count value)/;

const TIMEOUT_WORDS =
  /time[ds]?[ _-]?out|\bin time\b|deadline|expire|abort|too (long|slow|late)|(gave|giving) up|\b(408|504)\b/i;
/** A peer whose timeout fires closes the connection. */
const CLOSED_BY_PEER = /^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/;

function causesOf(thrown: unknown): unknown[] {
  try {
    const { cause, errors } = Object(thrown) as { cause?: unknown; errors?: unknown };
    return [cause, ...(Array.isArray(errors) ? errors.slice(0, MAX_CAUSES) : [])].filter((each) => each != null);
  } catch {
    // A getter is code of the process that threw, which may be dead by now.
    return [];
  }
}

/** The error and those that it wraps, outermost first. */
export function chainOf(thrown: unknown): ThrownError[] {
  const chain = [thrown];
  for (let index = 0; index < chain.length && chain.length < MAX_CAUSES; index++) chain.push(...causesOf(chain[index]));
  return chain.map((each) => describeThrown(each));
}

/** A `TypeError` or `ReferenceError` that the language raised, endless recursion, or Node's error for an argument such as `undefined`. */
export function isLanguageError({ name, message, code }: ThrownError): boolean {
  if (code?.startsWith("ERR_")) return code === "ERR_INVALID_ARG_TYPE";
  if (name === "RangeError") return message.includes("Maximum call stack size");
  return Object.hasOwn(LANGUAGE_MESSAGES, name) && (LANGUAGE_MESSAGES[name] as RegExp).test(message);
}

/** The language's error with which printed text begins, perhaps after a few words, as that of `console.error` does. */
export function languageErrorIn(text: string): ThrownError | undefined {
  const [, name = "", message = ""] = /^.{0,80}?\b(TypeError|ReferenceError|RangeError): (.*)/.exec(text) ?? [];
  return isLanguageError({ name, message }) ? { name, message, stack: text } : undefined;
}

/** Whether it is, or wraps, a mistake in the code that no fault can explain. */
export const isProgrammingError = (thrown: unknown): boolean => chainOf(thrown).some(isLanguageError);

/** Mistakes that are as plain when no fault has struck: code that does not parse or imports what is not there, or a length of NaN. */
export const isPlainMistake = ({ name, message, code }: ThrownError): boolean =>
  (code?.endsWith("MODULE_NOT_FOUND") === true && /Require stack:\n- .*\.\w+|imported from .*\.\w+/.test(message)) ||
  (name === "SyntaxError" && !message.includes("JSON")) ||
  (name === "RangeError" && LANGUAGE_RANGE_MESSAGES.test(message));

/** What code throws when it reads data that is cut or garbled. */
export const isBadDataError = ({ name }: ThrownError): boolean => name === "SyntaxError" || name === "RangeError";

/** An error of the disk, which the passing of time does not cause. A lock that is still taken may be why a wait ended, though. */
export const isFileError = ({ code, message }: ThrownError): boolean =>
  code !== undefined && code !== "EEXIST" && code !== "EBUSY" && message.startsWith(`${code}: `);

export const isTimeout = (thrown: unknown): boolean =>
  chainOf(thrown).some(
    ({ name, code = "", message }) => TIMEOUT_WORDS.test(`${name} ${code} ${message}`) || CLOSED_BY_PEER.test(code),
  );
