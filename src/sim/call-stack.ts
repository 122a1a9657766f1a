/** Where a call was made. Making one costs microseconds, and nothing is formatted unless it is read. */

/** The engine's own frames above the code that made the call, and a few of that code's. */
const FRAMES = 16;
const asCallSites = (_: Error, sites: NodeJS.CallSite[]): NodeJS.CallSite[] => sites;

function withRawStacks<T>(action: () => T): T {
  const { stackTraceLimit, prepareStackTrace } = Error;
  Error.stackTraceLimit = FRAMES;
  Error.prepareStackTrace = asCallSites;
  const result = action();
  Error.stackTraceLimit = stackTraceLimit;
  Error.prepareStackTrace = prepareStackTrace;
  return result;
}

export class CallStack {
  private readonly error = withRawStacks(() => new Error());

  /** `earlier` is that of the call whose result led to this one: a `writeFile` has no caller after its first call. */
  constructor(readonly earlier: CallStack | undefined) {}

  /** Innermost first. */
  get sites(): readonly NodeJS.CallSite[] {
    const sites: unknown = withRawStacks(() => this.error.stack);
    return Array.isArray(sites) ? sites : [];
  }
}
