// Where the three kinds of work meet. None imports another: each takes a function, and this file supplies it.
// The imports are lazy, so that a command loads only the rooms that it reaches.
import type { Extensions } from './judge/verdict.ts';

export const judgeExtensions: Extensions = {};
