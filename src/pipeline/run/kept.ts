// The results that are kept for --resume: each node's, and with `index` each element's.
import { sha256 } from '../../kernel/digest.ts';
import { pinElementRules } from './pins.ts';
import type { Completed, ReadyNode, RunState, Settled } from './state.ts';

/** A result, with what its node's commitment needs beside it. */
type Kept = Completed & Pick<Settled, 'code' | 'repairs'> & Pick<ReadyNode, 'taint'>;
/** `of` says what work it is. A secret result is `sealed`, which is null where no secret could serve as a key. */
type Entry = { of: string } & ({ plain: Kept } | { sealed: string | null });

const WHY_LOST =
  'It completed in the last run, so it is not run again, but its secret result cannot be read with the secrets of this one. Give the same secrets, or run without --resume.';
const LOST = { printed: '', failure: { message: WHY_LOST, gist: WHY_LOST, frames: [] }, isFinal: true };

export function findKept(run: RunState, ready: ReadyNode, index?: number): Kept | typeof LOST | undefined {
  const entry = run.checkpoints?.get<Entry>(keyOf(ready, index));
  if (!entry || entry.of !== workOf(ready, index)) return undefined;
  if ('plain' in entry) return entry.plain;
  const text = entry.sealed && run.secrets.seal.open(entry.sealed);
  return text ? JSON.parse(text) : LOST;
}

export function keep(
  { checkpoints, secrets, secretFiles }: RunState,
  ready: ReadyNode,
  kept: Kept,
  index?: number,
): void {
  if (!checkpoints) return;
  const { step, taint, clearance } = ready;
  const holdsSecret = [kept.json, kept.failed ?? '', kept.printed].some((part) => secrets.finds(part));
  const isSecret = taint || holdsSecret || (clearance && secretFiles.writerSince(clearance));
  // One with no side effects may as well run again.
  if (isSecret && step.level < 2 && !step.access.network) return;
  const result = isSecret ? { sealed: secrets.seal.close(JSON.stringify(kept)) } : { plain: kept };
  checkpoints.set(keyOf(ready, index), { of: workOf(ready, index), ...result } satisfies Entry);
}

/** A node has one place, so a result of its new code ends that of its old. */
function keyOf({ step }: ReadyNode, index: number | undefined): string {
  return `${step.id.name}:${index ?? ''}`;
}

/** An element is held to ::EACH again when it is reused, and a whole map is not. */
function workOf(ready: ReadyNode, index: number | undefined): string {
  const rules = index === undefined && pinElementRules(ready);
  return `${ready.identity}${rules ? sha256(JSON.stringify(rules)) : ''}`;
}
