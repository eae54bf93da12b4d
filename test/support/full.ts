import { test } from 'vitest';

/** `TESTS=full` adds the sweeps and the slow tools that CI has no time for. */
export const FULL = process.env.TESTS === 'full';

/** For a long test of a path that a quicker one takes too, with another language, tool or agent. */
export const slow = test.runIf(FULL);
