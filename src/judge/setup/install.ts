import { existsSync, mkdirSync, readFileSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digestOf } from '../../kernel/digest.ts';
import { AssayError } from '../../kernel/errors.ts';
import type { TreeId } from '../../kernel/git/repository.ts';
import { editTree, type GitEntry } from '../../kernel/git/trees.ts';
import { matchGlobs } from '../../kernel/globs.ts';
import { homePath } from '../../kernel/home.ts';
import { withLock } from '../../kernel/locks.ts';
import { withScratch } from '../../kernel/scratch.ts';
import { writeTree } from '../../kernel/tree.ts';
import { DEFAULT_LIMITS, type Mount, SANDBOX_HOME, WORKDIR } from '../../sandbox/grant.ts';
import { describeEnding, runToEnd, succeeded } from '../../sandbox/sandbox.ts';
import { findEntries } from '../run/folder.ts';
import type { Lab } from '../run/lab.ts';
import { tail } from '../run/results.ts';
import { findRegistries } from './registries.ts';

const LIMITS = { ...DEFAULT_LIMITS, seconds: 1800, memoryMb: 8192 };

/** What setup left, in a folder that no sandbox can write to. */
export interface Installed {
  folder: string;
  outputs: string[];
}

export class SetupFailed extends AssayError {
  readonly detail: string;

  constructor(message: string, detail: string) {
    super('setup-failed', message, { hint: detail });
    this.detail = detail;
  }
}

/** The files of a tree that decide what setup installs. With no `inputs`, that is the whole base. */
async function inputsOf(lab: Lab, tree: TreeId): Promise<[string, GitEntry][]> {
  const { inputs, run } = lab.policy.setup;
  if (!run) return [];
  const isInput = inputs.length > 0 ? matchGlobs(inputs) : Boolean;
  const entries = [...(await lab.list(inputs.length > 0 ? tree : lab.tree))];
  return entries.filter(([path]) => isInput(path)).map(([path, { mode, id }]) => [path, { mode, id }]);
}

/** Runs setup on the base plus this tree's inputs, unless that was done before. Rejects with SetupFailed. */
export async function install(lab: Lab, tree: TreeId): Promise<Installed> {
  const { run, outputs, hosts, env } = lab.policy.setup;
  if (!run) return { folder: '', outputs: [] };
  const inputs = await inputsOf(lab, tree);
  const key = digestOf({ run, outputs, hosts, env, inputs, machine: lab.machine });
  const folder = homePath('cache', 'setup', lab.context.project.id, key);
  const list = join(folder, 'outputs.json');
  if (!existsSync(list)) {
    const once = async () => existsSync(list) || runSetup(lab, run, await withInputs(lab, inputs), folder);
    await withLock(`${folder}.lock`, once, lab.context.signal);
  }
  // Tells garbage collection that it is in use.
  utimesSync(folder, new Date(), new Date());
  return { folder: join(folder, 'files'), outputs: JSON.parse(readFileSync(list, 'utf8')) };
}

export function viewsOf({ folder, outputs }: Installed, layers: string): Mount[] {
  return outputs.map((path, index) => ({
    access: 'copy-on-write',
    source: join(folder, path),
    target: `${WORKDIR}/${path}`,
    layer: join(layers, String(index)),
  }));
}

async function withInputs(lab: Lab, inputs: [string, GitEntry][]): Promise<TreeId> {
  const removed = (await inputsOf(lab, lab.tree)).map(([path]): [string, undefined] => [path, undefined]);
  return editTree(lab.repository, lab.tree, new Map<string, GitEntry | undefined>([...removed, ...inputs]));
}

function runSetup(lab: Lab, command: string, tree: TreeId, cache: string): Promise<void> {
  const { project, sandbox, signal, onStep } = lab.context;
  const { setup } = lab.policy;
  onStep?.('setup');
  return withScratch('setup', async (scratch) => {
    const [work, home, kept] = [join(scratch, 'work'), join(scratch, 'home'), join(scratch, 'kept')];
    for (const folder of [work, home, kept]) mkdirSync(folder);
    const [registries] = await Promise.all([findRegistries(project.root), writeTree(project, { git: tree }, work)]);
    writeFileSync(join(home, '.npmrc'), registries.npmrc.join('\n'));

    const refused = new Set<string>();
    const mounts: Mount[] = [
      { access: 'write', source: work, target: WORKDIR },
      { access: 'write', source: home, target: SANDBOX_HOME },
      ...registries.mounts,
    ];
    const env = {
      CI: 'true',
      npm_config_audit: 'false',
      npm_config_update_notifier: 'false',
      ...registries.env,
      ...setup.env,
    };
    const network = {
      hosts: [...registries.hosts, ...setup.hosts],
      onRefused: (host: string) => void refused.add(host),
    };
    const grant = { mounts, cwd: WORKDIR, env, network, programs: lab.programs, limits: LIMITS };
    const { ending, stdout, stderr } = await runToEnd(sandbox, ['sh', '-c', command], grant, { signal });
    if (!succeeded(ending)) {
      const blocked = refused.size > 0 && `It was not allowed to reach ${[...refused].join(', ')}. See [setup] hosts.`;
      const detail = [blocked, tail(stdout), tail(stderr)].filter(Boolean).join('\n');
      throw new SetupFailed(`Setup (\`${command}\`) ${describeEnding(ending)}.`, detail);
    }
    keepOutputs(work, setup.outputs, kept);
    renameSync(kept, cache);
  });
}

function keepOutputs(work: string, globs: string[], kept: string): void {
  const isOutput = matchGlobs(globs);
  // An output that is a link would be followed on the host when it is mounted.
  const outputs = findEntries(work, (path, entry) => isOutput(path) && (entry.isDirectory() || entry.isFile()));
  for (const path of outputs) {
    mkdirSync(dirname(join(kept, 'files', path)), { recursive: true });
    renameSync(join(work, path), join(kept, 'files', path));
  }
  writeFileSync(join(kept, 'outputs.json'), JSON.stringify(outputs));
}
