// Calls back when it has been counted down to zero, which it must be.
const assert = require("node:assert");
const { mustCall } = require(".");

module.exports = class Countdown {
  constructor(count, callback) {
    this.remaining = count;
    this.callback = mustCall(callback);
  }

  dec() {
    assert(this.remaining > 0);
    if (--this.remaining === 0) this.callback();
    return this.remaining;
  }
};
