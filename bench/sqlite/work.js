// One run: five commits to a new database, which is then opened again and read.
const { DatabaseSync } = require("node:sqlite");

exports.commitFive = (dir, mode) => {
  const db = new DatabaseSync(`${dir}/a.db`);
  db.exec(`PRAGMA journal_mode = ${mode}; CREATE TABLE note (id INTEGER PRIMARY KEY, text TEXT)`);
  const insert = db.prepare("INSERT INTO note (text) VALUES (?)");
  // With a random value no run is like another, so none can take over an earlier verdict.
  for (let count = 1; count < 5; count++) insert.run(String(Math.random()));
  db.close();
};

exports.countNotes = (dir) => {
  const db = new DatabaseSync(`${dir}/a.db`);
  const { count } = db.prepare("SELECT count(*) AS count FROM note").get();
  db.close();
  return count;
};
