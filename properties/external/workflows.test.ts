import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ROOT, project } from "../testing/cli";
import { program } from "../testing/programs";

const FOLDER = path.join(ROOT, ".github/workflows");
const lint = (file: string) => spawnSync(program("actionlint"), [file], { encoding: "utf8" });

test.each(fs.readdirSync(FOLDER))("actionlint accepts %s", (name) => {
  expect(lint(path.join(FOLDER, name))).toMatchObject({ status: 0, stdout: "", stderr: "" });
});

test("actionlint does refuse a workflow with a mistake", () => {
  const text = fs.readFileSync(path.join(FOLDER, "fuzz.yml"), "utf8").replace("matrix.shard", "matrix.shrad");
  const result = lint(path.join(project({ "fuzz.yml": text }), "fuzz.yml"));
  expect(result).toMatchObject({ status: 1, stdout: expect.stringContaining("shrad") });
});
