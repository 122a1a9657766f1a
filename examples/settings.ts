import fs from "node:fs";

/** Settings in one JSON file. `set` writes a temporary file and renames it, which survives a kill but not a power loss. */
export function openSettings(dir: string) {
  const file = `${dir}/settings.json`;
  const values: Record<string, number> = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : {};
  return {
    all: () => ({ ...values }),
    set(key: string, value: number): void {
      fs.writeFileSync(`${file}.tmp`, JSON.stringify({ ...values, [key]: value }), { flush: true });
      fs.renameSync(`${file}.tmp`, file);
      values[key] = value;
    },
  };
}
