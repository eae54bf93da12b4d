import { type Grant, WORKDIR } from '../../sandbox/grant.ts';
import type { Analysis } from '../effects/effects.ts';
import type { GuestSpec } from '../guests/pool.ts';
import type { GuestLanguage } from '../syntax/ast.ts';
import type { ReadyNode, RunState } from './state.ts';

/** The order of a set of strings must not differ from run to run. */
const REPEATABLE = { PYTHONHASHSEED: '0' };

/** Where a node's code runs. The grant comes from its plan, so a repair gets no more than the code it replaces. */
export function guestSpecFor(
  run: RunState,
  ready: ReadyNode,
  language: GuestLanguage,
  { needsNode }: Analysis,
): GuestSpec {
  const { step, taint } = ready;
  const owner = step.id.name;
  if (step.level === 4) return { language, placement: 'host', grant: hostGrant(run), owner };
  const grant = sandboxGrant(run, ready);
  if (language === 'JS' && !needsNode && !taint) return { language, placement: 'shared', grant: BARE };
  return { language, placement: 'sandboxed', grant, owner: taint || language === 'JS' ? owner : undefined };
}

/** A shared context can reach nothing, so its sandbox holds nothing. */
const BARE: GuestSpec['grant'] = { mounts: [], cwd: '/tmp', env: {} };

function sandboxGrant({ folder, options }: RunState, { step, hide }: ReadyNode): GuestSpec['grant'] {
  const { files, network } = step.access;
  const mounts = files === 'none' || folder.refusal ? [] : folder.mounts(files, hide);
  const reach = { hosts: options.allowHosts ?? [], publicHosts: step.level >= 3 ? ['*'] : step.hosts };
  const reachesAny = network && reach.hosts.length + reach.publicHosts.length > 0;
  return {
    mounts,
    cwd: mounts.length > 0 ? WORKDIR : '/tmp',
    env: REPEATABLE,
    network: reachesAny ? reach : undefined,
  };
}

/** The run's secrets are left out, so that they reach only the nodes that they taint. */
function hostGrant({ folder, secrets }: RunState): Omit<Grant, 'limits'> {
  const inherited = Object.entries(process.env).filter(([name]) => !secrets.names.includes(name));
  return { mounts: [], cwd: folder.path, env: { ...REPEATABLE, ...Object.fromEntries(inherited) } };
}
