// What Node's tests import as "../common", written for a plain Linux machine. It runs unchanged on real Node and in the simulation.
"use strict";
const assert = require("node:assert");
const process = require("node:process");
const { inspect } = require("node:util");
const tmpdir = require("./tmpdir");

const SKIPPED_STATUS = 77;
const UNUSED_FD = 2 ** 30;
const MAX_SHOWN_CHARACTERS = 28;

const expectations = [];

function checkExpectations(status) {
  const unmet = expectations.filter(({ calls, least, most }) => calls < least || calls > most);
  if (status !== 0 || unmet.length === 0) return;
  for (const { calls, least, origin } of unmet) console.error(`Called ${calls} times, not ${least}: ${origin.stack}`);
  process.exit(1);
}

function counted(fn, least, exact) {
  if (typeof fn === "number") return counted(undefined, fn, exact);
  const expectation = { calls: 0, least, most: exact ? least : Infinity, origin: new Error() };
  if (expectations.push(expectation) === 1) process.on("exit", checkExpectations);
  function wrapper(...args) {
    expectation.calls++;
    return fn?.apply(this, args);
  }
  return Object.defineProperties(wrapper, { name: { value: fn?.name ?? "" }, length: { value: fn?.length ?? 0 } });
}

const mustCall = (fn, times = 1) => counted(fn, times, true);

function readOnly(value) {
  if (typeof value !== "object" || value === null) return value;
  const refuse = () => assert.fail("An argument was changed");
  const get = (target, key, receiver) => readOnly(Reflect.get(target, key, receiver));
  return new Proxy(value, { get, set: refuse, defineProperty: refuse, deleteProperty: refuse, setPrototypeOf: refuse });
}

/** By the warning's name, those still to come, as [message, code]. */
const warnings = new Map();

function expectWarning(name, expected, code) {
  if (typeof name !== "string") return Object.entries(name).forEach((entry) => expectWarning(...entry));
  let list = expected;
  if (typeof expected === "string") list = [[expected, code]];
  else if (!Array.isArray(expected)) list = Object.entries(expected).map((entry) => entry.reverse());
  else if (expected.length > 0 && !Array.isArray(expected[0])) list = [expected];
  if (warnings.size === 0) process.on("warning", (warning) => (warnings.get(warning.name) ?? assert.fail)(warning));
  const check = (warning) => {
    const [message, code] = list.shift();
    (typeof message === "string" ? assert.strictEqual : assert.match)(warning.message, message);
    assert.strictEqual(warning.code, code);
  };
  warnings.set(name, mustCall(check, list.length));
}

function received(value) {
  if (value == null) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object")
    return value.constructor?.name ? `an instance of ${value.constructor.name}` : inspect(value, { depth: -1 });
  const text = inspect(value);
  return `type ${typeof value} (${text.length > MAX_SHOWN_CHARACTERS ? `${text.slice(0, 25)}...` : text})`;
}

function getArrayBufferViews({ buffer, byteOffset, byteLength }) {
  const kinds = "Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float32 Float64 BigInt64 BigUint64".split(" ");
  return [...kinds.map((kind) => globalThis[`${kind}Array`]), DataView]
    .map((View) => [View, byteLength / (View.BYTES_PER_ELEMENT ?? 1)])
    .filter(([, length]) => Number.isInteger(length))
    .map(([View, length]) => new View(buffer, byteOffset, length));
}

function spawnPromisified(...args) {
  const child = require("node:child_process").spawn(...args);
  const output = { stdout: "", stderr: "" };
  for (const name in output) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code, signal) => resolve({ code, signal, ...output }));
  });
}

/** A template tag. The values reach the shell as variables, so they need no quoting. */
function escapePOSIXShell(parts, ...values) {
  const env = { ...process.env, ...Object.fromEntries(values.map((value, index) => [`VALUE_${index}`, value])) };
  return [parts.reduce((line, part, index) => `${line}\${VALUE_${index - 1}}${part}`), { env }];
}

const printSkipMessage = (reason) => console.log(`Skipped: ${reason}`);

module.exports = {
  ...Object.fromEntries(
    `isWindows isIBMi isAIX isMacOS isSunOS isFreeBSD isOpenBSD inFreeBSDJail isDebug isInsideDirWithUnusualChars`
      .split(" ")
      .map((name) => [name, false]),
  ),
  isLinux: true,
  hasCrypto: true,
  hasIPv6: true,
  localhostIPv4: "127.0.0.1",
  get defaultAutoSelectFamilyAttemptTimeout() {
    return require("node:net").getDefaultAutoSelectFamilyAttemptTimeout();
  },
  pwdCommand: ["pwd", []],
  PIPE: require("node:path").relative(process.cwd(), tmpdir.resolve(`${process.pid}.sock`)),
  canCreateSymLink: () => true,
  platformTimeout: (ms) => ms,
  allowGlobals() {},
  skipIf32Bits() {},
  runWithInvalidFD: (use) => use(UNUSED_FD),
  invalidArgTypeHelper: (value) => ` Received ${received(value)}`,
  mustCall,
  mustCallAtLeast: (fn, times = 1) => counted(fn, times, false),
  mustSucceed: (fn, times) =>
    mustCall(function (error, ...results) {
      assert.ifError(error);
      return typeof fn === "function" ? fn.apply(this, results) : undefined;
    }, times),
  mustNotCall:
    (message = "It must not be called") =>
    (...args) =>
      assert.fail(`${message}: ${inspect(args)}`),
  mustNotMutateObjectDeep: readOnly,
  expectsError: (expected, times) =>
    mustCall((...args) => {
      assert.strictEqual(args.length, 1);
      assert.throws(() => {
        throw args[0];
      }, expected);
      return true;
    }, times),
  expectWarning,
  getArrayBufferViews,
  spawnPromisified,
  escapePOSIXShell,
  printSkipMessage,
  skip(reason) {
    printSkipMessage(reason);
    process.exit(SKIPPED_STATUS);
  },
};
