/** Sorts thrown values by what can have caused them. */
import type { ThrownError } from "../types/history";
import { describeThrown } from "./show";

const MAX_CAUSES = 8;

/** V8 marks its own errors in no way but by their wording. error-kinds.test.ts raises each on the running Node. */
const LANGUAGE_MESSAGES: Readonly<Record<string, RegExp>> = {
  ReferenceError: / is not defined|before initialization$|^Must call super constructor|may only be called once$/,
  TypeError: new RegExp(
    [
      /^Cannot (read|set) propert(y|ies) /,
      /^Cannot (read|write) private member /,
      /^Cannot (destructure |use 'in' operator|assign to read only property|mix BigInt|convert .+ to )/,
      /^Cannot (add|create|define|redefine|delete) property /,
      /^Cannot perform .+ on a /,
      / is not (a function|a constructor|(async )?iterable|an entry object|callable)\b/,
      /^Assignment to constant variable/,
      /^Class (constructors? .*cannot be invoked|extends value )/,
      /^Constructor \w+ requires 'new'/,
      /^Converting circular structure to JSON|^Do not know how to serialize a BigInt/,
      /^Right-hand side of 'instanceof'/,
      /^Reduce of empty array/,
      /^Spread syntax requires|^Found non-callable @@iterator|^Iterator result .+ is not an object/,
      /^Receiver must be | called on (incompatible receiver|null or undefined|non-object)/,
      /^Invalid value used (as weak map key|in weak set)|^Chaining cycle detected/,
      /^The comparison function must be|^Object prototype may only be|^CreateListFromArrayLike/,
    ]
      .map(({ source }) => source)
      .join("|"),
  ),
};
const LANGUAGE_RANGE_MESSAGES =
  /^Maximum call stack size|^Invalid (array length|typed array length|string length|time value|count value)/;

const TIMEOUT_WORDS =
  /time[ds]?[ _-]?out|\bin time\b|deadline|expire|abort|too (long|slow|late)|(gave|giving) up|\b(408|504)\b/i;
/** A peer whose timeout fires closes the connection. */
const CLOSED_BY_PEER = /^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/;

function causeOf(thrown: unknown): unknown {
  try {
    return (thrown as { cause?: unknown } | null | undefined)?.cause;
  } catch {
    // A getter is code of the process that threw, which may be dead by now.
    return undefined;
  }
}

/** The error and its causes, outermost first. */
function chainOf(thrown: unknown): ThrownError[] {
  const chain = [describeThrown(thrown)];
  for (let cause = causeOf(thrown); cause != null && chain.length < MAX_CAUSES; cause = causeOf(cause))
    chain.push(describeThrown(cause));
  return chain;
}

/** A `TypeError` or `ReferenceError` that the language raised, or Node's for an argument such as `undefined`. */
export const isLanguageError = ({ name, message, code }: ThrownError): boolean =>
  code === undefined
    ? Object.hasOwn(LANGUAGE_MESSAGES, name) && (LANGUAGE_MESSAGES[name] as RegExp).test(message)
    : code === "ERR_INVALID_ARG_TYPE";

/** Whether it is, or wraps, a mistake in the code that no fault can excuse. */
export const isProgrammingError = (thrown: unknown): boolean => chainOf(thrown).some(isLanguageError);

/** Mistakes that are as plain when no fault has struck: code that does not parse, endless recursion, a length of NaN. */
export const isSyntaxOrRangeMistake = ({ name, message }: ThrownError): boolean =>
  (name === "SyntaxError" && !message.includes("JSON")) ||
  (name === "RangeError" && LANGUAGE_RANGE_MESSAGES.test(message));

/** What code throws when it reads data that is cut or garbled. */
export const isBadDataError = ({ name }: ThrownError): boolean => name === "SyntaxError" || name === "RangeError";

export const isTimeout = (thrown: unknown): boolean =>
  chainOf(thrown).some(
    ({ name, code = "", message }) => TIMEOUT_WORDS.test(`${name} ${code} ${message}`) || CLOSED_BY_PEER.test(code),
  );
