// Calls back after so many turns of the event loop.
module.exports = function tick(turns, callback) {
  setImmediate(() => (turns > 1 ? tick(turns - 1, callback) : callback?.()));
};
