/** A request or a start that is refused for a reason that trying again will not mend. `status` is its HTTP status. */
export class Refusal extends Error {
  override readonly name = "Refusal";

  constructor(
    message: string,
    readonly status = 400,
  ) {
    super(message);
  }
}

/** The exit code of a refused start: EX_CONFIG of sysexits.h. The bootstrap does not restart after it. */
export const EXIT_REFUSED = 78;

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
export const isMissing = (error: unknown): boolean => codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR";

export const log = (message: string): void => console.error(`supervisor: ${message}`);
