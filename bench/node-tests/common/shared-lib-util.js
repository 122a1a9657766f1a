// Node is not built as a shared library.
exports.addLibraryPath = () => {};
