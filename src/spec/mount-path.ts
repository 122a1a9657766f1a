/** The rule for one path of `machine.mounts`, in a spec or a saved file. */
import { posix } from "node:path";
import { must } from "../schema/rules";
import type { Rule } from "../schema/rules";

/** The root, what lies outside `dir`, the kernel's own folders, and what is no POSIX path. */
const OFF_DISK = /^\/$|^\.\.(\/|$)|^\/(proc|dev|sys)(\/|$)|^[a-z]:|[\\\0]/i;

export const mountPath: Rule = must(
  (value) => typeof value === "string" && value !== "" && !OFF_DISK.test(posix.normalize(value)),
  'a path inside dir, such as "db.json", or an absolute one on the simulated disk, such as "/tmp"',
);
