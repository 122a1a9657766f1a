// A small atomic JSON store. It takes `fs` as an argument only because the baseline has no other way in.
module.exports = function openStore(fs, dir) {
  const file = `${dir}/store.json`;
  let data = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : {};

  function save(next) {
    const fd = fs.openSync(`${file}.tmp`, "w");
    try {
      fs.writeSync(fd, JSON.stringify(next));
      fs.fsyncSync(fd);
    } finally {
      fs.closeSync(fd);
    }
    fs.renameSync(`${file}.tmp`, file);
    data = next;
  }

  return {
    get: (key) => data[key],
    set: (key, value) => save({ ...data, [key]: value }),
    remove(key) {
      const { [key]: _gone, ...rest } = data;
      save(rest);
    },
    all: () => ({ ...data }),
  };
};
