// Linux has `reusePort`.
exports.options = { type: "udp4", reusePort: true };
exports.checkSupportReusePort = async () => {};
