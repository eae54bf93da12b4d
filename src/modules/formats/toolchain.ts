import * as z from 'zod/mini';
import { count, positive, text } from '../../kernel/policy/values.ts';
import { INTERPRETERS } from '../names.ts';
import { own } from '../values.ts';
import { annotated } from './annotated.ts';
import { parseJson, type SourceFile } from './json.ts';

const MEMORY = /^([1-9]\d*(?:\.\d+)?|0\.\d*[1-9]\d*)\s*([bkmg]?)i?b?$/i;
const MEGABYTES: Record<string, number> = { k: 2 ** -10, m: 1, g: 2 ** 10 };
const LANGUAGES: Record<string, string> = { javascript: 'js', node: 'js', typescript: 'ts', python: 'py' };

export const toolchainSchema = annotated({
  image: z.optional(text),
  test: z.optional(z.array(text).check(z.minLength(1))),
  language: z.optional(text),
  entry: z.optional(text),
  timeout_sec: z.optional(positive),
  memory: z.optional(z.string().check(z.regex(MEMORY, 'must be a size such as "512m" or "2g"'))),
  pids: z.optional(count),
});

/** toolchain.json as it is written. */
export type ToolchainFile = z.output<typeof toolchainSchema>;

export interface ModuleToolchain {
  image?: string;
  test: string[];
  /** `js`, `ts` and `py` export functions. The entry of any other is a program that speaks JSON lines. */
  language: string;
  entry: string;
  limits: { seconds: number; memoryMb: number; processes: number };
}

export function parseToolchain(source: SourceFile): ToolchainFile {
  return parseJson(source, toolchainSchema);
}

/** Fills in the defaults. `paths` are the implementation's, which tell the language where nothing names it. */
export function settleToolchain(written: ToolchainFile, paths: string[]): ModuleToolchain {
  const { image, test, timeout_sec = 120, memory = '512m', pids = 256 } = written;
  const likely = written.entry ?? ['run.js', 'run.py', 'run.ts'].find((path) => paths.includes(path)) ?? 'run.js';
  const named = written.language ?? languageOf(likely);
  const language = Object.hasOwn(LANGUAGES, named) ? (LANGUAGES[named] ?? named) : named;
  const [, amount, unit = ''] = MEMORY.exec(memory) ?? [];
  const memoryMb = Math.ceil(Number(amount) * (MEGABYTES[unit.toLowerCase()] ?? 2 ** -20));
  return {
    image,
    test: test ?? (language === 'py' ? ['python3', '-m', 'pytest', 'tests/'] : ['node', '--test', 'tests/']),
    language,
    entry: (written.entry ?? `run.${own(INTERPRETERS, language) ? language : 'js'}`).replace(/^\.\//, ''),
    limits: { seconds: timeout_sec, memoryMb, processes: pids },
  };
}

function languageOf(entry: string): string {
  if (/\.[cm]?js$/.test(entry)) return 'js';
  if (/\.m?ts$/.test(entry)) return 'ts';
  return entry.endsWith('.py') ? 'py' : 'other';
}
