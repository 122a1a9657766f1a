/** Where a call was made. Each frame costs a microsecond or two, and nothing is formatted unless it is read. */

/** The engine's own frames above the code that made the call, and a few of that code's. */
const FRAMES = 14;

const asCallSites = (_: Error, sites: NodeJS.CallSite[]): NodeJS.CallSite[] => sites;

export class CallStack {
  private readonly error: Error;

  /** `earlier` is that of the call whose result led to this one: a `writeFile` has no caller after its first call. */
  constructor(readonly earlier: CallStack | undefined) {
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = FRAMES;
    this.error = new Error();
    Error.stackTraceLimit = stackTraceLimit;
  }

  /** Innermost first. */
  get sites(): readonly NodeJS.CallSite[] {
    const { prepareStackTrace } = Error;
    Error.prepareStackTrace = asCallSites;
    const sites: unknown = this.error.stack;
    Error.prepareStackTrace = prepareStackTrace;
    return Array.isArray(sites) ? sites : [];
  }
}
