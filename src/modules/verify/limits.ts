import { type Reason, refusal } from '../../kernel/reason.ts';
import type { Interface } from '../formats/interface.ts';
import type { Manifest } from '../formats/manifest.ts';

export interface Size {
  lines: number;
  operations: number;
  maxLines: number;
  /** `split` only advises. `over` refuses. */
  status: 'ok' | 'split' | 'over';
  /** Each limit that was passed, such as `1600 lines (mitosis_loc is 1500)`. */
  passed: string[];
}

/** A module that passes its operations on to others has been split already. */
export function weigh(
  lines: number,
  module: Pick<Manifest, 'limits'> & { interface: Interface },
  node?: { calls?: unknown[] },
): Size {
  const { limits, interface: face } = module;
  const operations = Object.keys(face.operations).length;
  const size = { lines, operations, maxLines: limits.max_loc };
  if (lines > limits.max_loc)
    return { ...size, status: 'over', passed: [`${lines} lines (max_loc is ${limits.max_loc})`] };
  const passed = [
    ...(lines > limits.mitosis_loc ? [`${lines} lines (mitosis_loc is ${limits.mitosis_loc})`] : []),
    ...(operations > limits.mitosis_ops && !node?.calls
      ? [`${operations} operations (mitosis_ops is ${limits.mitosis_ops})`]
      : []),
  ];
  return { ...size, status: passed.length > 0 ? 'split' : 'ok', passed };
}

export function sizeReasons({ status, passed }: Size): Reason[] {
  if (status !== 'over') return [];
  return [refusal('too-many-lines', `The implementation has ${passed[0]}; a crowded line counts as several.`)];
}
