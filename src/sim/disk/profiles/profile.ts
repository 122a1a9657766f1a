/**
 * A file-system profile: all that differs from one simulated file system to another, as one object.
 *
 * The disk asks its profile for a rule, and never for its name. To add a profile, write a file beside this one and add it
 * to list.ts. Rules are grouped by subject, so those for comparing names or refusing calls go beside `crash`.
 */
export interface Profile {
  /** What `--fs`, plans and saved files call it. */
  readonly name: string;
  readonly crash: CrashRules;
}

/** What a power loss keeps, beyond what POSIX promises. Each rule can be set without the others. */
export interface CrashRules {
  /**
   * Directory operations reach the disk in order, so a prefix of them survives, and an fsync of any folder persists
   * them all. Otherwise any subset survives that leaves the tree sound.
   */
  readonly namesInOrder: boolean;
  /** Changes of mode, owner and times reach the disk in order with each other, and before later directory operations. */
  readonly attributesInOrder: boolean;
  /** An fsync of a file persists its name too, and an fdatasync its creation. */
  readonly fileSyncKeepsName: boolean;
  /** A rename that replaces a file reaches the disk only after the data of the renamed one. */
  readonly dataBeforeReplace: boolean;
  /** Appended data reaches the disk before the size that covers it. Otherwise any of its pages may read as zeros. */
  readonly dataBeforeSize: boolean;
  /** A write through `O_SYNC` or `O_DSYNC` persists the whole of its pages, and not only its own bytes. */
  readonly syncWriteKeepsPages: boolean;
}
