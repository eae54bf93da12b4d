import { VERSION } from '../../kernel/version.ts';
import { isGuest } from '../syntax/ast.ts';
import type { JsonText } from '../value.ts';
import { assess, execute } from './execute.ts';
import { pin, pinAll } from './inputs.ts';
import type { CodeOutcome, ReadyNode, RunState } from './state.ts';

interface CacheEntry {
  json: JsonText;
  printed: string;
}

/** Runs a node's own code, unless --cache has its result. A cached result is held to the contract like any other. */
export async function executeOrReuse(run: RunState, ready: ReadyNode): Promise<CodeOutcome> {
  const key = run.options.cache ? await keyOf(run, ready) : undefined;
  const entry = key && run.memo.get<CacheEntry>(key);
  if (entry) return { ...assess(run, ready, ready.step, entry), cached: true };
  const outcome = await execute(run, ready, ready.step);
  const { status, value, printed = '' } = outcome;
  if (key && status === 'COMPLETED' && value && !value.secret) run.memo.set(key, { json: value.json, printed });
  return outcome;
}

/** Undefined for a node whose result depends on more than its code and inputs, or must not be stored. */
async function keyOf(run: RunState, { step, given, list, taint }: ReadyNode): Promise<unknown[] | undefined> {
  const { level, code, analysis, map } = step;
  const mayReadMore = analysis.volatile || analysis.effects.length > 0 || (level > 0 && analysis.opaque);
  if (taint || level > 1 || mayReadMore || !isGuest(code.language)) return undefined;
  const items = [...step.given].filter(([, { kind }]) => kind === 'item').map(([name]) => name);
  const interpreter = await run.guests.identity(code.language);
  return [
    'pipeline-node',
    VERSION,
    interpreter,
    code.language,
    JSON.stringify(code.text),
    pinAll(given),
    map && [items, pin(list)],
  ];
}
