import { digestOf } from '../../kernel/digest.ts';
import { forAgent, outcomeOf, type Reason } from '../../kernel/reason.ts';
import type { Counts, Evidence, StepEvidence } from '../../kernel/receipts/evidence.ts';
import { AssayError } from '../../util/errors.ts';
import { inTurn } from '../../util/in-turn.ts';
import { INTERPRETERS } from '../names.ts';
import { heldoutOf, type TestSet } from '../read/heldout.ts';
import type { Linked } from '../read/identity.ts';
import { casesIn, loadModule, type Module } from '../read/module.ts';
import { conform, type Examined, sampleFaults } from '../run/conform.ts';
import { hasEntry } from '../run/guest.ts';
import { Realms, type VerdictContext } from '../run/realms.ts';
import { type Environment, needsOf } from '../run/runtime.ts';
import { runTests } from '../run/tests.ts';
import { own } from '../values.ts';
import { sizeReasons, weigh } from './limits.ts';
import { measure } from './size.ts';

export interface ModuleVerdict {
  reasons: Reason[];
  lines: number;
  /** It goes on the receipt as it is, so it never names a held-out test. */
  evidence: Omit<Evidence, 'policy'>;
}

type Audience = Reason['audience'];

interface Round {
  reasons: Reason[];
  checks: Examined['check'][];
  tripwire?: StepEvidence;
}

/**
 * Judges stored bytes against a stored contract: size, then the visible tests and cases, then the held-out ones.
 * Throws where nothing could be judged, so that such a fault is never recorded.
 */
export async function verify(linked: Linked, context: VerdictContext): Promise<ModuleVerdict> {
  if (!context.realms) {
    const realms = new Realms();
    return verify(linked, { ...context, realms }).finally(() => realms.close());
  }
  const { store, environments, signal } = context;
  const module = loadModule(store, linked);
  const environment = await environments.for(needsOf(module));
  const { contract, manifest } = module;
  const [lines, sandbox] = await Promise.all([measure(module, (digest) => store.get(digest)), environment.sandbox()]);
  const oversize = sizeReasons(weigh(lines, { limits: manifest.limits, interface: module.interface }));
  const visibleSet = { tests: contract.tests, cases: contract.conformance };
  const visible = oversize.length === 0 ? await examine(module, visibleSet, 'anyone', context) : undefined;
  const hasHeldout = Object.keys(contract.heldout).length > 0;
  const hidden =
    // What a person may yet approve must not spare it the held-out tests.
    hasHeldout && visible?.reasons.every(({ outcome }) => outcome === 'needs-approval')
      ? // No held-out input enters a sandbox that serves another verdict.
        await examine(module, heldoutOf(contract), 'person', { ...context, realms: undefined })
      : undefined;

  const reasons = [oversize, visible?.reasons ?? [], hidden?.reasons ?? []].flat();
  signal?.throwIfAborted();
  const fault = forAgent(reasons).find(({ outcome }) => outcome === 'error');
  if (fault) throw new AssayError(fault.code, [fault.message, fault.detail].filter(Boolean).join('\n'));

  const hiddenTripwire = hidden?.tripwire && { ...hidden.tripwire, step: 'held-out tripwire' };
  const steps = [
    stepOf('size', { reasons: oversize }),
    stepOf('checks', visible),
    hasHeldout ? stepOf('held-out', hidden) : skipped('held-out', 'there are none'),
    ...[visible?.tripwire, hiddenTripwire].filter((step) => !!step),
    ...caveatsOf(module, environment),
  ];
  const toolchain = 'tools' in environment.runtime ? environment.runtime.tools : {};
  const heldout = hidden ? { digest: digestOf(contract.heldout), ...total(hidden.checks) } : null;
  const evidence = { sandbox: sandbox.identity, toolchain, checks: visible?.checks ?? [], heldout, steps };
  return { reasons, lines, evidence };
}

async function examine(module: Module, set: TestSet, audience: Audience, context: VerdictContext): Promise<Round> {
  const { tests, cases } = set;
  const suites = casesIn(module, cases, (digest) => context.store.get(digest));
  const repeat = audience === 'anyone' ? 'samples' : 'cases';
  const isSampled = repeat === 'samples' && module.interface.impure.length === 0 && hasEntry(module);
  // An idle core goes to the cases if there are any, and otherwise to the tripwire.
  const testing = suites.length > 0 ? { ...context, hasIdleCore: undefined } : context;
  const test = async () => (Object.keys(tests).length > 0 ? runTests(module, tests, audience, testing) : undefined);
  const call = async (own: VerdictContext): Promise<Partial<Examined>> => {
    if (suites.length > 0) return conform(module, suites, repeat, own);
    return isSampled ? { reasons: await sampleFaults(module, own) } : {};
  };
  const [tested, called] = await inTurn(context, test, call, (first) => {
    return suites.length > 0 || outcomeOf(first?.reasons ?? []) !== 'refused';
  });
  const reasons = [tested, called].flatMap((result) => result?.reasons ?? []);
  return {
    // Whatever a held-out run says may quote it, even a crash.
    reasons: reasons.map((reason) => ({ ...reason, audience })),
    checks: [tested, called].flatMap((result) => result?.check ?? []),
    tripwire: tested?.tripwire,
  };
}

function stepOf(step: string, round: Pick<Round, 'reasons'> | undefined): StepEvidence {
  if (!round) return skipped(step, 'an earlier step failed');
  return { step, status: outcomeOf(round.reasons) === 'admitted' ? 'passed' : 'failed' };
}

function skipped(step: string, note: string): StepEvidence {
  return { step, status: 'skipped', note };
}

function caveatsOf({ toolchain, interface: face }: Module, { runtime }: Environment): StepEvidence[] {
  const caveats: StepEvidence[] = [];
  if (toolchain.image && 'tools' in runtime) {
    const note = `no container engine has ${toolchain.image}, so the host's toolchain ran`;
    caveats.push({ step: 'image', status: 'unavailable', note });
  }
  if (!own(INTERPRETERS, toolchain.language) && new Set(face.impure).size < 2) {
    caveats.push({ step: 'fixed clock and randomness', status: 'unavailable', note: 'only for JavaScript and Python' });
  }
  return caveats;
}

function total(checks: Counts[]): Counts {
  const sum = (key: keyof Counts) => checks.reduce((all, check) => all + check[key], 0);
  return { passed: sum('passed'), failed: sum('failed'), skipped: sum('skipped') };
}
