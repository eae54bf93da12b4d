import { join } from 'node:path';
import { folder } from '../measure.mjs';

export const times = (many, make) => Array.from({ length: many }, (_, index) => make(index));
export const json = (value) => JSON.stringify(value, null, 2);
export const records = (many) =>
  times(many, (id) => ({ id, name: `Customer ${id}, café`, cents: (id * 7919) % 10_000 }));

/** The command that makes one call through the library, REST or MCP. */
export function through(face, name, input) {
  const file = input && join(folder({ 'input.json': JSON.stringify(input) }), 'input.json');
  return [process.execPath, join(import.meta.dirname, 'faces.mjs'), face, name, ...(file ? [file] : [])];
}
