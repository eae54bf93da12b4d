import { readIfPresent } from './files.ts';

/** For a file that Assay wrote. A power cut can leave one empty. */
export function readJsonIfPresent<T>(path: string): T | undefined {
  const text = readIfPresent(path)?.toString();
  return text ? JSON.parse(text) : undefined;
}
