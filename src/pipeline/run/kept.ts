// The results that are kept for --resume: each node's, and each element's.
import { sha256 } from '../../kernel/digest.ts';
import type { JsonText } from '../value.ts';
import { identityOf, pinElementRules } from './pins.ts';
import type { Completed, ReadyNode, RunState, Settled } from './state.ts';

/** A result, with what its node's commitment needs beside it. */
type Kept = Completed & Pick<Settled, 'code' | 'repairs'> & Pick<ReadyNode, 'taint'>;
/** A key holds one result, so that of new work ends that of the old. */
type KeptKey = { key: string; work: string };
/** `of` is its work. A secret result is `sealed`, which is null where no secret could serve as a key. */
type Entry = { of: string } & ({ plain: Kept } | { sealed: string | null });

const WHY_LOST =
  'It completed in the last run, so it is not run again, but its secret result cannot be read with the secrets of this one. Give the same secrets, or run without --resume.';
const LOST = { printed: '', failure: { message: WHY_LOST, gist: WHY_LOST, frames: [] }, isFinal: true };

export function findKept(run: RunState, ready: ReadyNode, place = placeOfNode(ready)): Kept | typeof LOST | undefined {
  const entry = run.checkpoints?.get<Entry>(place.key);
  if (!entry || entry.of !== place.work) return undefined;
  if ('plain' in entry) return entry.plain;
  const text = entry.sealed && run.secrets.seal.open(entry.sealed);
  return text ? JSON.parse(text) : LOST;
}

export function keep(
  { checkpoints, secrets, secretFiles }: RunState,
  ready: ReadyNode,
  kept: Kept,
  place = placeOfNode(ready),
): void {
  if (!checkpoints) return;
  const { step, taint, clearance } = ready;
  const holdsSecret = [kept.json, kept.failed ?? '', kept.printed].some((part) => secrets.finds(part));
  const isSecret = taint || holdsSecret || (clearance && secretFiles.writerSince(clearance));
  // One with no side effects may as well run again.
  if (isSecret && step.level < 2 && !step.access.network) return;
  const result = isSecret ? { sealed: secrets.seal.close(JSON.stringify(kept)) } : { plain: kept };
  checkpoints.set(place.key, { of: place.work, ...result } satisfies Entry);
}

/** A whole map is not held to ::EACH again when it is reused, as an element is, so those rules are part of its work. */
function placeOfNode(ready: ReadyNode): KeptKey {
  const rules = pinElementRules(ready);
  return { key: ready.step.id.name, work: `${ready.identity}${rules ? sha256(JSON.stringify(rules)) : ''}` };
}

/**
 * Gives each element of a map its place, and must be called in the list's order. An element is known by its item, so
 * that mending one record does not repeat the others. A secret item is known by its index, since a hash could be guessed.
 */
export function elementPlaces(run: RunState, ready: ReadyNode): (item: JsonText, index: number) => KeptKey {
  const work = identityOf(run, { ...ready, list: undefined });
  const counts = new Map<string, number>();
  return (item, index) => {
    const name = ready.list?.secret ? `${index}` : sha256(item);
    const count = counts.get(name) ?? 0;
    counts.set(name, count + 1);
    return { key: `${ready.step.id.name}:${name}:${count}`, work };
  };
}
