/** Every profile that `--fs` can name. The first is the default. */
import { ext4 } from "./ext4";
import { posix } from "./posix";

export const PROFILES = [posix, ext4] as const;
