import realFs from "node:fs";
import { promisify } from "node:util";
import { KernelDouble } from "./testing/kernel-double";

const ENCODINGS = ["utf8", "utf-8", "UTF8", "latin1", null, undefined] as const;
const VARIANTS = (["writeFileSync", "appendFileSync"] as const).flatMap((name) =>
  ENCODINGS.flatMap((encoding) => ["", Buffer.alloc(0)].map((data) => ({ name, encoding, data }))),
);

/** With nothing to write to a descriptor that is not open, only an fsync can fail. */
function syncs(fs: typeof realFs, { name, encoding, data }: (typeof VARIANTS)[number]): boolean {
  try {
    fs[name](1_000_000, data, { encoding: encoding as BufferEncoding, flush: true });
    return false;
  } catch (error) {
    expect(error).toMatchObject({ code: "EBADF", syscall: "fsync" });
    return true;
  }
}

test.each(VARIANTS)("$name of $data as $encoding syncs if the running Node does", (variant) => {
  const real = syncs(realFs, variant);
  expect(syncs(new KernelDouble().fs as typeof realFs, variant)).toBe(real);
  const kernel = new KernelDouble();
  const data = typeof variant.data === "string" ? "x" : Buffer.from("x");
  kernel.fs[variant.name]("f", data, { encoding: variant.encoding as BufferEncoding, flush: true });
  expect(kernel.names).toBe(real ? "open write fsync close" : "open write close");
});

test("the callback and promise forms sync a UTF-8 string", async () => {
  const kernel = new KernelDouble();
  await promisify(kernel.fs.writeFile)("f", "x", { encoding: "utf8", flush: true });
  await kernel.fs.promises.appendFile("f", "x", { encoding: "utf8", flush: true });
  expect(kernel.names).toBe("open write fsync close open write fsync close");
});
