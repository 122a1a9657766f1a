/** Aborted by Ctrl-C or SIGTERM. Files are written whole and synchronously, so neither can leave half of one. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  // npm passes a Ctrl-C on to a child that has had it already, so a second signal must not be taken for impatience.
  for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => controller.abort());
  return controller.signal;
}
