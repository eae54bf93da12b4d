import { isRecord } from '../values.ts';

const MOST_TRIES = 2000;

/** A smaller JSON value of which `holds` is still true. Any value can be shrunk, wherever it came from. */
export async function shrink<T>(
  value: T,
  holds: (value: T) => boolean | Promise<boolean>,
  tries = MOST_TRIES,
): Promise<T> {
  let [best, left] = [value, tries];
  for (let hasShrunk = true; hasShrunk && left > 0; ) {
    hasShrunk = false;
    for (const candidate of smaller(best) as Iterable<T>) {
      if (left-- <= 0) break;
      hasShrunk = await holds(candidate);
      if (!hasShrunk) continue;
      best = candidate;
      break;
    }
  }
  return best;
}

/** The boldest cuts come first. */
function* smaller(value: unknown): Generator<unknown> {
  if (value === true) yield false;
  if (typeof value === 'number') yield* nearerZero(value);
  if (typeof value === 'string') for (const rest of shorter([...value])) yield rest.join('');
  if (Array.isArray(value)) {
    yield* shorter(value);
    for (const [index, item] of value.entries()) for (const less of smaller(item)) yield value.with(index, less);
  }
  if (!isRecord(value)) return;
  const fields = Object.entries(value);
  for (const index of fields.keys()) yield Object.fromEntries(fields.toSpliced(index, 1));
  for (const [key, item] of fields) for (const less of smaller(item)) yield { ...value, [key]: less };
}

function* shorter<T>(items: T[]): Generator<T[]> {
  for (let size = items.length; size > 0; size >>= 1) {
    for (let start = 0; start < items.length; start += size) yield items.toSpliced(start, size);
  }
}

function* nearerZero(value: number): Generator<number> {
  if (!Number.isInteger(value)) yield Math.trunc(value);
  for (let step = Math.trunc(value); step !== 0 && value - step !== value; step = Math.trunc(step / 2))
    yield value - step;
}
