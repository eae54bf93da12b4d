import { remembered } from '../../util/collections.ts';
import { orElse } from '../../util/errors.ts';
import { parseJson } from '../../util/json.ts';
import { roundedInteger } from '../../util/json-text.ts';
import { allEnded } from '../../util/slots.ts';
import { splitTarget, WIRING_FILE } from '../names.ts';
import { loadModule, type Module } from '../read/module.ts';
import { isRecord, own, WOULD_ROUND } from '../values.ts';
import type { Asked, CheckedModule } from './checked.ts';
import type { Callees } from './equip.ts';
import type { RunContext } from './runtime.ts';

/** The modules that one sandbox calls. Each starts with its first call, and ends with that sandbox. */
export function openCallees(
  { calls }: Module,
  context: RunContext,
  start: (callee: Module, context: RunContext) => Asked,
  during?: () => string,
): Callees {
  const open = new Map<string, CheckedModule>();
  const ended = new AbortController();
  let latest: Promise<unknown> | undefined;
  const failure = (code: string, message: string) => ({ error: { code, message } });

  const answer = async (line: string) => {
    const request = parseJson(line);
    if (!isRecord(request) || typeof request.to !== 'string' || !orElse(() => JSON.stringify(request))) {
      return failure('bad-input', 'A call is one line of JSON: {"to": "node.operation", "in": …}.');
    }
    if (roundedInteger(line)) return failure('bad-input', `An integer in the input of ${request.to} ${WOULD_ROUND}.`);
    const { name, op = '' } = splitTarget(request.to);
    const isAllowed = calls?.edges.some(
      ({ from, to }) => (to === name || to === request.to) && (!from || !during || from === during()),
    );
    const callee = isAllowed && own(calls?.callees, name);
    if (!callee)
      return failure('no-edge', `No edge with \`call = true\` in ${WIRING_FILE} allows this call of ${request.to}.`);
    context.onCall?.(name);
    const { CheckedModule } = await import('./checked.ts');
    const load = () => new CheckedModule(name, start(loadModule(context.store, callee), { ...context, isWarm: true }));
    const result = await remembered(open, name, load).call(op, request.in ?? null, { signal: ended.signal });
    return result.kind === 'out' ? { out: result.out } : failure(result.code, result.message);
  };

  return {
    reply(line) {
      const replying = answer(line).then((reply) => JSON.stringify(reply));
      latest = replying;
      return replying;
    },
    async close() {
      ended.abort();
      await Promise.allSettled([latest]);
      await allEnded([...open.values()].map((callee) => callee.close()));
    },
  };
}
