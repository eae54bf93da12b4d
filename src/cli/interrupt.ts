import { AssayError } from '../util/errors.ts';

/** Aborts on the first Ctrl-C, so that work can be put away. The second ends the process at once, which is safe too. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit(130);
      controller.abort(new AssayError('interrupted', 'Interrupted.'));
    });
  }
  return controller.signal;
}
