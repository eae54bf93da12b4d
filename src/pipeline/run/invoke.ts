// Runs a node's code, whatever its language, once or for each element of a list.

import { type Grant, type Network, WORKDIR } from '../../sandbox/grant.ts';
import { AssayError } from '../../util/errors.ts';
import { allEnded } from '../../util/slots.ts';
import { timeLimit } from '../../util/timers.ts';
import type { Analysis } from '../effects/effects.ts';
import { failed, type GuestCall, type GuestOutcome, Printed, returned, VARIABLE_PREFIX } from '../guests/guest.ts';
import type { GuestSpec } from '../guests/pool.ts';
import { DEFAULT_TIMEOUT_SECONDS, LIMITS } from '../limits.ts';
import type { Step } from '../plan/plan.ts';
import { type Code, type GuestLanguage, isGuest } from '../syntax/ast.ts';
import { renameAddresses } from '../syntax/guest/code.ts';
import { KIND_WORDS } from '../types.ts';
import { elementsOf, type JsonText, kindOfJson, listOf, NULL, TOO_LARGE, tagBigIntegers, toJson } from '../value.ts';
import { placeholderFor } from '../variables.ts';
import type { ReadyNode, RunState } from './state.ts';

/** Code to run for a node: its own, or a repair. */
export interface Body {
  code: Code;
  analysis: Analysis;
}

type Invoke = (item?: JsonText) => Promise<GuestOutcome>;

export async function invoke(run: RunState, ready: ReadyNode, body: Body): Promise<GuestOutcome> {
  const once = invokerFor(run, ready, body);
  const inSlot: Invoke = (item) => run.slots.use(() => once(item));
  try {
    return await (ready.list ? mapOver(ready.list.json, ready.step.map?.over.name, inSlot, run.slots.size) : inSlot());
  } finally {
    await run.guests.release(ready.step.id.name);
  }
}

function invokerFor(run: RunState, ready: ReadyNode, body: Body): Invoke {
  const { language, text } = body.code;
  if (isGuest(language)) return guestInvoker(run, ready, body, language);
  if (language !== 'MODULE') return async () => ({ printed: '', json: toJson(text) });
  const [local] = ready.step.inputs.length > 0 ? ready.step.inputs.map(({ key }) => key.name) : ready.step.given.keys();
  return (item) => callModule(run, text, ready.given.get(local ?? '')?.json ?? item ?? NULL);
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
  return (item = NULL) => {
    const inputs: GuestCall['inputs'] = names.map((name) => [variableFor(name), ready.given.get(name)?.json ?? item]);
    return run.guests.run(spec, { code: text, env, inputs });
  };
}

async function callModule({ options, signal }: RunState, target: string, input: JsonText): Promise<GuestOutcome> {
  if (!options.callModule) return failed('This run can call no modules.');
  if (tagBigIntegers(input) !== input)
    return failed('A module cannot take an integer above 2^53. Pass it as a string.');
  const seconds = options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  const timeout = timeLimit(seconds);
  try {
    return returned(toJson(await options.callModule(target, JSON.parse(input), AbortSignal.any([signal, timeout]))));
  } catch (error) {
    signal.throwIfAborted();
    if (timeout.aborted) return failed(`It ran out of time (${seconds} s).`);
    if (!(error instanceof AssayError) || ['no-sandbox', 'disk-full'].includes(error.code)) throw error;
    const message = [error.message, error.hint].filter(Boolean).join(' ');
    return { printed: '', failure: { message, gist: `The call of ${target} failed.`, frames: [] } };
  }
}

/** Elements start in order, so the failure that is reported is the first in the list, however many run at once. */
async function mapOver(list: JsonText, name: string | undefined, each: Invoke, width: number): Promise<GuestOutcome> {
  const kind = kindOfJson(list);
  if (kind !== 'array') return failed(`${name} is ${KIND_WORDS[kind]}, not a list.`);
  const items = elementsOf(list, LIMITS.mapLength);
  if (items.length > LIMITS.mapLength)
    return failed(`${name} has more than ${LIMITS.mapLength.toLocaleString('en')} elements.`);

  const outcomes: GuestOutcome[] = [];
  let [next, bytes, stopped] = [0, 0, false];
  const work = async () => {
    while (next < items.length && !stopped) {
      const index = next++;
      const outcome = await each(items[index]).catch((error) => {
        stopped = true;
        throw error;
      });
      outcomes[index] = outcome;
      bytes += outcome.printed.length + ('json' in outcome ? outcome.json.length : 0);
      stopped ||= 'failure' in outcome || bytes > LIMITS.valueBytes + LIMITS.printedBytes;
    }
  };
  await allEnded(Array.from({ length: Math.min(width, items.length) }, work));
  return gather(outcomes, items.length);
}

function gather(outcomes: GuestOutcome[], count: number): GuestOutcome {
  const printed = new Printed();
  const results: JsonText[] = [];
  for (const [index, outcome] of outcomes.entries()) {
    if (outcome.printed) printed.add(Buffer.from(outcome.printed));
    if ('json' in outcome) results.push(outcome.json);
    else {
      const { message, gist, frames } = outcome.failure;
      const failure = { message: `Element ${index}: ${message}`, gist: `Element ${index}: ${gist}`, frames };
      return { printed: printed.text(), failure };
    }
  }
  return results.length < count ? failed(TOO_LARGE, printed.text()) : returned(listOf(results), printed.text());
}

/** The order of a set of strings must not differ from run to run. */
const REPEATABLE = { PYTHONHASHSEED: '0' };

/** Where a node's code runs. The grant comes from its plan, so a repair gets no more than the code it replaces. */
function guestSpecFor(run: RunState, ready: ReadyNode, language: GuestLanguage, { needsNode }: Analysis): GuestSpec {
  const { step, taint } = ready;
  const owner = step.id.name;
  if (step.level === 4) return { language, placement: 'host', grant: hostGrant(run), owner };
  const grant = sandboxGrant(run, ready);
  if (language === 'JS' && !needsNode && !taint) return { language, placement: 'shared', grant: BARE };
  return { language, placement: 'sandboxed', grant, owner: taint || language === 'JS' ? owner : undefined };
}

/** A shared context can reach nothing, so its sandbox holds nothing. */
const BARE: GuestSpec['grant'] = { mounts: [], cwd: '/tmp', env: {} };

function sandboxGrant(run: RunState, { step, hide }: ReadyNode): GuestSpec['grant'] {
  const { folder } = run;
  const { files } = step.access;
  const own = files === 'none' || folder.refusal ? [] : folder.mounts(files, hide);
  const network = networkFor(run, step);
  const trust = network && run.trust;
  const mounts = [...own, ...(trust?.mounts ?? [])];
  return { mounts, cwd: own.length > 0 ? WORKDIR : '/tmp', env: { ...REPEATABLE, ...trust?.env }, network };
}

function networkFor({ options, secrets: { swapped }, trust }: RunState, step: Step): Network | undefined {
  const hosts = [...(options.allowHosts ?? []), ...swapped.map(({ host }) => host)];
  const publicHosts = step.level >= 3 ? ['*'] : step.hosts;
  if (!step.access.network || hosts.length + publicHosts.length === 0) return undefined;
  return { hosts, publicHosts, secrets: swapped, authorities: trust?.authorities };
}

/** The run's secrets are left out, so that they reach only the nodes that they taint. */
function hostGrant({ folder, secrets }: RunState): Omit<Grant, 'limits'> {
  const inherited = Object.entries(process.env).filter(([name]) => !secrets.names.includes(name));
  return { mounts: [], cwd: folder.path, env: { ...REPEATABLE, ...Object.fromEntries(inherited) } };
}
