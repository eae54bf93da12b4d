import { AssayError } from './errors.ts';

const MINUTES = { m: 1, h: 60, d: 24 * 60, w: 7 * 24 * 60 };
const AGO = /^(\d{1,4}(?:\.\d+)?) ?(m|mins?|minutes?|h|hours?|d|days?|w|weeks?)(?: ago)?$/i;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?))?$/;

/** A time in the past, as a person types one. Without a zone, it is this machine's. */
export function timeFrom(given: string, now = new Date()): Date {
  const time = read(given.trim(), now);
  if (time && time <= now) return time;
  throw new AssayError('usage', `"${given.slice(0, 100)}" is not a time in the past.`, {
    hint: 'Give one such as 12h, 3d, today, yesterday, 2026-05-17 or "2026-05-17 18:00".',
  });
}

function read(text: string, now: Date): Date | undefined {
  const [, count, unit] = AGO.exec(text) ?? [];
  if (unit) return new Date(Number(now) - Number(count) * MINUTES[unit[0]?.toLowerCase() as 'm'] * 60_000);
  const daysAgo = ['today', 'yesterday'].indexOf(text.toLowerCase());
  if (daysAgo >= 0) return new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo);
  const [, day = '', clock = '00:00'] = DATE.exec(text) ?? [];
  // JavaScript would take the 30th of February for a day in March.
  return new Date(day).toJSON()?.startsWith(day) ? new Date(`${day}T${clock}`) : undefined;
}
