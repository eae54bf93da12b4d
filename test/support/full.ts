/** `TESTS=full` adds the sweeps and the slow tools that CI has no time for. */
export const FULL = process.env.TESTS === 'full';
