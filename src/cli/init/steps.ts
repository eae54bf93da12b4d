import type { JudgeHooks } from '../../judge/verdict.ts';
import { interruptSignal } from '../interrupt.ts';
import { printAside } from '../ui/output.ts';
import { errorStyle, indent, printable } from '../ui/style.ts';

/** Names each slow step on a terminal, and stops on Ctrl-C. */
export function watched(margin = 0): JudgeHooks {
  return {
    signal: interruptSignal(),
    onStep: (step) => process.stderr.isTTY && printAside(errorStyle.dim(indent(`${printable(step)}…`, margin))),
  };
}
