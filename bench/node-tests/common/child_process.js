// For the tests of timeouts.
exports.kExpiringChildRunTime = 20_000;
exports.kExpiringParentTimer = 1;
exports.cleanupStaleProcess = () => {};
exports.logAfterTime = (ms) =>
  setTimeout(() => {
    console.log("child stdout");
    console.error("child stderr");
  }, ms);
