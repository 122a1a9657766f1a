/** Any function that code under test hands to a builtin. */
export type Callback = (...args: unknown[]) => unknown;
