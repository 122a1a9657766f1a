/** `node:zlib`. The host's codecs run synchronously, one buffer of output in each simulated task. */
import { Duplex, type Transform } from "node:stream";
import type { Kernel } from "../sim/kernel";
import { setMember } from "../types/members";
import { withCallback } from "./background";
import { withCode } from "./errors";
import { hostModule } from "./host-modules";
import { memoize } from "./lazy";
import { CODEC_COST, metered } from "./metering";
import type { Callback } from "./callback";
import type { Members, Scope } from "./scope";

type Write = (flush: number, input: Buffer, at: number, size: number, output: Buffer, to: number, room: number) => void;

/** The inside of a zlib stream, as Node has kept it since version 9. */
interface Codec extends Transform {
  _handle: { write: Write; writeSync: Write; buffer: Buffer | null; cb(): void };
  /** The room left in the output, and the bytes left in the input. */
  _writeState: [number, number];
  _chunkSize: number;
  bytesWritten: number;
}

function keepOffThreadPool(kernel: Kernel, stream: Codec): Codec {
  const handle = stream._handle;

  function step(flush: number, input: Buffer): void {
    if (stream.destroyed) return handle.cb();
    const output = Buffer.alloc(stream._chunkSize);
    handle.writeSync(flush, input, 0, input.length, output, 0, output.length);
    // Bad input has destroyed the stream with its error.
    if (stream.destroyed) return;

    const [room, unread] = stream._writeState;
    stream.bytesWritten += input.length - unread;
    if (room < output.length) stream.push(output.subarray(0, output.length - room));
    if (room === 0) return void kernel.setImmediate(() => step(flush, input.subarray(input.length - unread)));
    // Input that is left over lies beyond the end of the compressed data.
    if (unread > 0) stream.push(null);
    handle.buffer = null;
    handle.cb();
  }

  setMember(handle, "write", (flush, input) => void kernel.setImmediate(() => step(flush, input)));
  return stream;
}

const shape = memoize(() => {
  const host = hostModule<Record<string, Callback>>("zlib");
  const names = Object.keys(host);
  return {
    host,
    // Holds the old top-level constants, such as Z_FINISH, which are many and not enumerable.
    legacy: Object.fromEntries(
      Object.entries(Object.getOwnPropertyDescriptors(host)).filter(([, { enumerable }]) => !enumerable),
    ),
    classes: names.filter((name) => `create${name}` in host),
    callbackForms: names.filter((name) => `${name}Sync` in host),
  };
});

const legacyConstants = memoize(() => Object.defineProperties({}, shape().legacy));

export function createZlib({ kernel }: Scope): Members {
  const { host, classes, callbackForms } = shape();
  const zlib = Object.assign(Object.create(legacyConstants()) as Members, host);
  for (const name of callbackForms) {
    const convert = metered(kernel, host[`${name}Sync`] as Callback, CODEC_COST);
    zlib[`${name}Sync`] = convert;
    zlib[name] = withCallback(kernel, convert);
  }
  for (const name of classes) {
    const Host = host[name] as Callback;
    const Simulated = function (this: unknown, options?: unknown): Codec {
      // Old subclasses call their parent on an object that they made.
      const inherits = new.target === undefined && this instanceof Host;
      const stream: unknown = inherits
        ? (Host.call(this, options) ?? this)
        : Reflect.construct(Host, [options], new.target ?? Host);
      return keepOffThreadPool(kernel, stream as Codec);
    };
    Simulated.prototype = Host.prototype as object;
    zlib[name] = Simulated;
    setMember(zlib, `create${name}`, (options?: unknown) => Simulated.call(undefined, options));
  }
  return zlib;
}

const WEB_FORMATS: Record<string, readonly [compress: string, decompress: string]> = {
  gzip: ["createGzip", "createGunzip"],
  deflate: ["createDeflate", "createInflate"],
  "deflate-raw": ["createDeflateRaw", "createInflateRaw"],
  brotli: ["createBrotliCompress", "createBrotliDecompress"],
};

export function createWebCodecs(scope: Scope): { CompressionStream: unknown; DecompressionStream: unknown } {
  function open(format: string, direction: 0 | 1): object {
    const factory = WEB_FORMATS[format]?.[direction];
    if (factory === undefined) {
      throw withCode(new TypeError(`The argument 'format' is invalid. Received '${format}'`), "ERR_INVALID_ARG_VALUE");
    }
    return Duplex.toWeb((scope.get(createZlib)[factory] as () => Duplex)());
  }
  return {
    CompressionStream: class {
      constructor(format: string) {
        Object.assign(this, open(format, 0));
      }
    },
    DecompressionStream: class {
      constructor(format: string) {
        Object.assign(this, open(format, 1));
      }
    },
  };
}
