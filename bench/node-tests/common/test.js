// Stands in for node:test, which is not simulated, on both sides. Tests run in turn, and the first to fail ends the process.
"use strict";
const assert = require("node:assert");
const { promisify } = require("node:util");
const { mustCall } = require(".");

function createMock(undo) {
  function fn(original) {
    const [calls, once] = [[], []];
    function spy(...args) {
      calls.push({ arguments: args });
      return (once.shift() ?? original).apply(this, args);
    }
    spy.mock = { calls, callCount: () => calls.length, mockImplementationOnce: (next) => once.push(next) };
    return spy;
  }
  function method(object, name, replacement) {
    const original = object[name];
    undo.push(() => (object[name] = original));
    return (object[name] = fn(replacement ?? original));
  }
  return { fn, method, getter: (object, name, get) => Object.defineProperty(object, name, { get }) };
}

async function run(...args) {
  const [body, undo, finished] = [args.at(-1), [], mustCall()];
  if (!args.some((options) => options?.skip)) {
    await (body.length > 1 ? promisify(body) : body)({ assert, test: run, mock: createMock(undo) });
  }
  for (const restore of undo) restore();
  finished();
}

let queue = Promise.resolve();
const test = (...args) => (queue = queue.then(() => run(...args)));

module.exports = test;
module.exports.test = module.exports.it = test;
module.exports.describe = (...args) => args.at(-1)();
module.exports.mock = createMock([]);
