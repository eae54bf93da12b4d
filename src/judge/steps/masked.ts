import type { TreeId } from '../../kernel/git/repository.ts';
import { maskSecrets, secretPartsIn } from '../../rules/gates/secrets.ts';
import { Redactor } from '../../util/redact.ts';
import type { Checker } from '../run/checker.ts';
import type { Verdict } from '../verdict.ts';

/** The keys of a verdict that may quote a run. */
const QUOTES = new Set(['message', 'detail', 'test', 'note', 'flaky', 'failedOnBase']);

/** Checks run on a change that may hold a secret, so their output and the names of tests can repeat it. */
export async function withSecretsMasked(checker: Checker, tree: TreeId, verdict: Verdict): Promise<Verdict> {
  const alarms = [...verdict.reasons, ...verdict.waived].filter(({ code }) => code === 'secret');
  if (alarms.length === 0) return verdict;
  const files = await checker.read(
    { git: tree },
    alarms.map(({ where }) => where?.file ?? ''),
  );
  const found = new Redactor((await Promise.all([...files].map(([path, text]) => secretPartsIn(path, text)))).flat());
  const mask = async (value: unknown, key: string): Promise<unknown> => {
    if (typeof value === 'string') return QUOTES.has(key) ? maskSecrets(found.redact(value)) : value;
    if (Array.isArray(value)) return Promise.all(value.map((each) => mask(each, key)));
    if (typeof value !== 'object' || value === null) return value;
    const entries = Object.entries(value).map(async ([name, each]) => [name, await mask(each, name)]);
    return Object.fromEntries(await Promise.all(entries));
  };
  return (await mask(verdict, '')) as Verdict;
}
