// Runs a node's code, whatever its language, once or for each element of a list.

import { randomUUID } from 'node:crypto';
import { AssayError } from '../../util/errors.ts';
import { Timer } from '../../util/timers.ts';
import type { Analysis } from '../effects/effects.ts';
import { failed, type GuestCall, returned, VARIABLE_PREFIX } from '../guests/guest.ts';
import { DEFAULT_TIMEOUT_SECONDS } from '../limits.ts';
import { type Code, type GuestLanguage, isGuest } from '../syntax/ast.ts';
import { renameAddresses } from '../syntax/guest/code.ts';
import { type JsonText, NULL, tagBigIntegers, toJson } from '../value.ts';
import { placeholderFor } from '../variables.ts';
import { elementRunner, mapOver } from './map.ts';
import { guestSpecFor } from './placement.ts';
import type { Invoke, ModelCall, Produced, ReadyNode, RefusedAnswer, RunState } from './state.ts';

/** Code to run for a node: its own, or a repair. */
export interface Body {
  code: Code;
  analysis: Analysis;
}

export async function invoke(run: RunState, ready: ReadyNode, body: Body, refused: RefusedAnswer[]): Promise<Produced> {
  const once = invokerFor(run, ready, body);
  const inSlot: Invoke = (...call) => run.slots.use(() => once(...call));
  // What was kept is no answer for a repair, nor for a model that is asked again.
  const reuses = body === ready.step && refused.length === 0;
  try {
    if (!ready.list) return await inSlot(NULL, refused);
    return await mapOver(run, ready, ready.list.json, elementRunner(run, ready, inSlot, reuses, refused));
  } finally {
    await run.guests.release(ready.step.id.name);
  }
}

function invokerFor(run: RunState, ready: ReadyNode, body: Body): Invoke {
  const { language, text } = body.code;
  if (isGuest(language)) return guestInvoker(run, ready, body, language);
  if (language === 'MODEL') return modelInvoker(run, ready);
  if (language !== 'MODULE') return async () => ({ printed: '', json: toJson(text) });
  const [local] = ready.step.inputs.length > 0 ? ready.step.inputs.map(({ key }) => key.name) : ready.step.given.keys();
  return (item) => inTime(run, (signal) => callModule(run, text, ready.given.get(local ?? '')?.json ?? item, signal));
}

function modelInvoker(run: RunState, { step, given }: ReadyNode): Invoke {
  const { askModel } = run;
  if (!askModel) return async () => ({ ...failed('This run can ask no model.'), isFinal: true });
  return (item, refused) => {
    const inputs: ModelCall['inputs'] = [...step.given.keys()].map((name) => [name, given.get(name)?.json ?? item]);
    const call = { task: step.code.text, inputs, contract: step.map ? step.each : step, refused };
    return inTime(run, (signal) => askModel(call, signal));
  };
}

/** For a call that no sandbox of this run keeps the time of. */
async function inTime({ options, signal }: RunState, call: (signal: AbortSignal) => Promise<Produced>) {
  const seconds = options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  // Not AbortSignal.any, of which each element of a map would leave something behind until its time was up.
  const own = new AbortController();
  const stop = () => own.abort(signal.reason);
  const timer = new Timer(seconds, () => own.abort(new DOMException('It ran out of time.', 'TimeoutError')));
  signal.addEventListener('abort', stop);
  try {
    signal.throwIfAborted();
    return await call(own.signal);
  } catch (error) {
    signal.throwIfAborted();
    if (own.signal.aborted) return failed(`It ran out of time (${seconds} s).`);
    throw error;
  } finally {
    timer.clear();
    signal.removeEventListener('abort', stop);
  }
}

function guestInvoker(run: RunState, ready: ReadyNode, { code, analysis }: Body, language: GuestLanguage): Invoke {
  const { step } = ready;
  const spec = guestSpecFor(run, ready, language, analysis);
  const variableFor = (name: string) => (language === 'JS' ? name : VARIABLE_PREFIX + name.slice(1));
  const text = renameAddresses(code, (name) => (step.given.has(name) ? variableFor(name) : undefined));
  const env = Object.fromEntries([
    ...step.variables.map((name) => [name, run.secrets.valueOf(name)]),
    ...step.placeholders.map((name) => [name, placeholderFor(name)]),
  ]);
  const names = [...step.given.keys()];
  const mapId = ready.list && randomUUID();
  return (item) => {
    const inputs: GuestCall['inputs'] = names.map((name) => [variableFor(name), ready.given.get(name)?.json ?? item]);
    return run.guests.run(spec, { code: text, env, inputs, mapId });
  };
}

async function callModule({ options }: RunState, target: string, input: JsonText, signal: AbortSignal) {
  if (!options.callModule) return failed('This run can call no modules.');
  if (tagBigIntegers(input) !== input)
    return failed('A module cannot take an integer above 2^53. Pass it as a string.');
  try {
    return returned(toJson(await options.callModule(target, JSON.parse(input), signal)));
  } catch (error) {
    if (signal.aborted || !(error instanceof AssayError) || ['no-sandbox', 'disk-full'].includes(error.code))
      throw error;
    const message = [error.message, error.hint].filter(Boolean).join(' ');
    return { printed: '', failure: { message, gist: `The call of ${target} failed.`, frames: [] } };
  }
}
