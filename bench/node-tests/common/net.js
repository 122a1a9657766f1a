// Linux has `reusePort`.
exports.options = { port: 0, reusePort: true };
exports.checkSupportReusePort = async () => {};
