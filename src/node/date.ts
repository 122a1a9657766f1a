/** Everything that tells the date reads the simulated wall clock. Dates themselves are the host's, so `instanceof` holds. */
import type { Scope } from "./scope";

const HostDate = Date;

export function createDate({ kernel }: Scope): DateConstructor {
  const now = (): number => Math.floor(kernel.wallClock());
  const simulated = function Date(...args: unknown[]): unknown {
    if (new.target === undefined) return new HostDate(now()).toString();
    if (args.length === 0) args = [now()];
    return Reflect.construct(HostDate, args, new.target === simulated ? HostDate : new.target);
  };
  simulated.prototype = HostDate.prototype;
  simulated.now = now;
  simulated.parse = HostDate.parse;
  simulated.UTC = HostDate.UTC;
  return simulated as unknown as DateConstructor;
}

export function createIntl({ kernel }: Scope): object {
  const Host = Intl.DateTimeFormat;
  const orNow = (date?: Date | number): Date | number => (date === undefined ? kernel.wallClock() : date);

  function DateTimeFormat(...args: unknown[]): Intl.DateTimeFormat {
    const formatter = Reflect.construct(Host, args, new.target ?? Host) as Intl.DateTimeFormat;
    for (const method of ["format", "formatToParts"] as const) {
      const format = formatter[method].bind(formatter);
      const value = (date?: Date | number): unknown => format(orNow(date));
      Object.defineProperty(formatter, method, { value, configurable: true, writable: true });
    }
    return formatter;
  }
  DateTimeFormat.prototype = Host.prototype;
  DateTimeFormat.supportedLocalesOf = Host.supportedLocalesOf;
  return Object.assign(Object.create(Intl) as object, { DateTimeFormat });
}

export function createFile({ kernel }: Scope): unknown {
  const Host = globalThis.File;
  function File(bits: unknown, name: unknown, options?: { lastModified?: number }): unknown {
    const lastModified = options?.lastModified ?? Math.floor(kernel.wallClock());
    return Reflect.construct(Host, [bits, name, { ...options, lastModified }], new.target);
  }
  File.prototype = Host.prototype;
  return File;
}
