import { mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { makeScratch } from '../../kernel/scratch.ts';
import { type Grant, WORKDIR } from '../../sandbox/grant.ts';
import type { Running, Sandbox } from '../../sandbox/sandbox.ts';
import { isInside, removeFolder } from '../../util/files.ts';
import type { Module } from '../read/module.ts';
import { openChannel } from './channel.ts';
import { type Provisions, provisionsFor } from './provisions.ts';
import type { RunContext } from './runtime.ts';

const CALLS_FOLDER = '/run/assay-calls';

/** Answers the calls that one sandbox makes. `reply` rejects only for a fault of the machine. */
export interface Callees {
  reply(request: string): Promise<string>;
  close(): Promise<void>;
}

interface Equipment {
  openCallees(): Callees;
  /** Test runners keep caches in node_modules. */
  isForTests?: boolean;
}

/** The same sandbox, in which each command also has the module's packages, and can make its calls. */
export async function equip(
  sandbox: Sandbox,
  module: Module,
  context: RunContext,
  equipment: Equipment,
): Promise<Sandbox> {
  const provisions = await provisionsFor(module, context);
  const start: Sandbox['start'] = async (command, given, options) => {
    let scratch: string | undefined;
    const inScratch = (name: string) => {
      scratch ??= makeScratch('equipment');
      return join(scratch, name);
    };
    const grant = withProvisions(given, provisions, equipment.isForTests ? () => inScratch('layer') : undefined);
    const begin = (granted: Grant) => sandbox.start(command, granted, options);
    const starting = module.calls ? withCalls(grant, inScratch('calls'), equipment.openCallees(), begin) : begin(grant);
    return tidying(starting, async () => void (scratch && (await removeFolder(scratch))));
  };
  return { ...sandbox, start };
}

function withProvisions(grant: Grant, { mounts, env }: Provisions, layer?: () => string): Grant {
  const added = mounts(layer);
  const work = grant.mounts.find(({ target }) => target === WORKDIR);
  // The module's folder is mounted read-only, so nothing inside could make a mount point.
  for (const { target } of added.filter(({ target }) => isInside(target, WORKDIR))) {
    if (work && 'source' in work) mkdirSync(join(work.source, relative(WORKDIR, target)), { recursive: true });
  }
  const options = [grant.env.NODE_OPTIONS, env.NODE_OPTIONS].filter(Boolean).join(' ');
  const paths = [grant.env.PYTHONPATH, env.PYTHONPATH].filter(Boolean).join(':');
  const all = { ...grant.env, PYTHONPATH: paths, ...(options && { NODE_OPTIONS: options }) };
  return { ...grant, mounts: [...grant.mounts, ...added], env: all };
}

/** A callee that cannot be run is the machine's fault. It ends the caller, so that no verdict rests on it. */
async function withCalls(grant: Grant, folder: string, callees: Callees, begin: (grant: Grant) => Promise<Running>) {
  const faults: unknown[] = [];
  const close = openChannel(folder, (request) =>
    callees.reply(request).catch(async (error) => {
      faults.push(error);
      (await starting).stop();
      return '';
    }),
  );
  const mounts: Grant['mounts'] = [...grant.mounts, { access: 'read', source: folder, target: CALLS_FOLDER }];
  const starting: Promise<Running> = begin({ ...grant, mounts, env: { ...grant.env, ASSAY_CALLS: CALLS_FOLDER } });
  return tidying(starting, async () => {
    const [fault] = faults;
    close();
    await callees.close();
    if (fault) throw fault;
  });
}

/** `tidy` runs once the sandbox has ended, or has failed to start. */
export async function tidying(starting: Promise<Running>, tidy: () => Promise<void>): Promise<Running> {
  try {
    const running = await starting;
    return { ...running, ended: running.ended.finally(tidy) };
  } catch (error) {
    await tidy();
    throw error;
  }
}
