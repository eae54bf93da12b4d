import { orElse } from './errors.ts';

/** Readers for JSON that an agent or a provider wrote, which may have any shape. None throws. */
export function parseJson(text: string): unknown {
  return orElse(() => JSON.parse(text));
}

export function valueAt(value: unknown, path: string): unknown {
  const step = (from: unknown, key: string) =>
    typeof from === 'object' && from !== null ? (from as Record<string, unknown>)[key] : undefined;
  return path.split('.').reduce(step, value);
}

export function textAt(value: unknown, path: string): string | undefined {
  const found = valueAt(value, path);
  return typeof found === 'string' && found !== '' ? found : undefined;
}

/** Never negative, so that no report can give a budget back. */
export function amountAt(value: unknown, path: string): number | undefined {
  const found = valueAt(value, path);
  return typeof found === 'number' && Number.isFinite(found) && found >= 0 ? found : undefined;
}

export function listAt(value: unknown, path: string): unknown[] {
  const found = valueAt(value, path);
  return Array.isArray(found) ? found : [];
}

export function valuesAt(value: unknown, path: string): unknown[] {
  return Object.values(valueAt(value, path) ?? {});
}

export function isSetAt(value: unknown, path: string): boolean {
  return Boolean(valueAt(value, path));
}
