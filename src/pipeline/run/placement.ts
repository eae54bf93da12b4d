// Where a node's code runs, and what it is granted there.
import { type Grant, type Mount, type Network, WORKDIR } from '../../sandbox/grant.ts';
import type { Analysis } from '../effects/effects.ts';
import type { GuestSpec } from '../guests/pool.ts';
import { EGRESS } from '../plan/gate.ts';
import type { Step } from '../plan/plan.ts';
import type { GuestLanguage } from '../syntax/ast.ts';
import type { Installed, ReadyNode, RunState } from './state.ts';

/** The order of a set of strings must not differ from run to run. */
const REPEATABLE = { PYTHONHASHSEED: '0' };

/** Each takes longer to import than most elements take to run. */
const SLOW_IMPORT = /^(?:import|from) (numpy|pandas)\b/gm;

/** The grant comes from the node's plan, so a repair gets no more than the code it replaces. */
export function guestSpecFor(
  run: RunState,
  ready: ReadyNode,
  language: GuestLanguage,
  { needsNode }: Analysis,
): GuestSpec {
  const { step, taint } = ready;
  const isOnHost = step.level === 4;
  if (language === 'JS' && !needsNode && !taint && !isOnHost) return { language, placement: 'shared', grant: BARE };
  const base = isOnHost ? hostGrant(run) : sandboxGrant(run, ready);
  const grant = language === 'SHELL' ? base : withPackages(base, run.packages?.[language], step);
  const owner = isOnHost || taint || language === 'JS' ? step.id.name : undefined;
  const program = language === 'PYTHON' ? run.packages?.PYTHON.program : undefined;
  return { language, placement: isOnHost ? 'host' : 'sandboxed', grant, program, owner };
}

function withPackages(grant: GuestSpec['grant'], installed: Installed | undefined, { level, map, code }: Step) {
  const { folders = [] } = installed ?? {};
  const mounts = level === 4 ? [] : folders.map((ends): Mount => ({ access: 'read', ...ends }));
  const ASSAY_PACKAGES = folders.map(({ source, target }) => (level === 4 ? source : target)).join(':');
  const imports = map && code.language === 'PYTHON' ? [...code.text.matchAll(SLOW_IMPORT)] : [];
  const ASSAY_PRELOAD = imports.map(([, name]) => name).join(':');
  const env = { ...grant.env, ASSAY_PACKAGES, ...(ASSAY_PRELOAD && { ASSAY_PRELOAD }) };
  return { ...grant, mounts: [...grant.mounts, ...mounts], env };
}

/** A shared context can reach nothing, so its sandbox holds nothing. */
const BARE: GuestSpec['grant'] = { mounts: [], cwd: '/tmp', env: {} };

/** Whether it may write packages. Below L3 they would carry files to the network, and no taint follows them. */
export function mayInstall({ plan }: RunState, { taint }: ReadyNode): boolean {
  return plan.threshold >= EGRESS && !taint;
}

function sandboxGrant(run: RunState, ready: ReadyNode): GuestSpec['grant'] {
  const { step, hide } = ready;
  const { folder } = run;
  const { files } = step.access;
  const own = files === 'none' || folder.refusal ? [] : folder.mounts(files, hide, mayInstall(run, ready));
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
