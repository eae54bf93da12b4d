import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { TreeId } from '../../kernel/git/repository.ts';
import type { GitEntry } from '../../kernel/git/trees.ts';
import { withScratch } from '../../kernel/scratch.ts';
import { writeTree } from '../../kernel/tree.ts';
import { anyOf } from '../../languages/languages.ts';
import { DEFAULT_LIMITS, type Grant, type Mount, WORKDIR } from '../../sandbox/grant.ts';
import { findEntries } from '../../sandbox/left.ts';
import { describeEnding, succeeded } from '../../sandbox/sandbox.ts';
import { AssayError } from '../../util/errors.ts';
import { matchGlobs } from '../../util/globs.ts';
import type { Base } from '../run/base.ts';
import { runWithRoom } from '../run/disk.ts';
import { tail } from '../run/results.ts';
import { registryAccess } from './access.ts';
import { keptFor } from './kept.ts';
import { assumedTrace, probing, type Trace, traceOf, watchUse } from './trace.ts';
import { findVersionFile } from './version-file.ts';

export const SETUP_LIMITS = { ...DEFAULT_LIMITS, seconds: 1800, memoryMb: 8192 };
const CHATTER = anyOf(({ toolchain }) => toolchain?.setup?.chatter, /(?!)/gm);
const MANIFEST = anyOf(({ toolchain }) => toolchain?.setup?.manifests);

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

/** The files that the policy says setup depends on. With no `inputs`, that is the whole base. */
async function inputsOf(base: Base, tree: TreeId): Promise<[string, GitEntry][]> {
  const { inputs, run } = base.policy.setup;
  if (!run) return [];
  const isInput = inputs.length > 0 ? matchGlobs(inputs) : Boolean;
  const entries = [...(await base.list(inputs.length > 0 ? tree : base.tree))];
  return entries
    .filter(([path, { mode }]) => isInput(path) || mode === 'submodule')
    .map(([path, { mode, id }]) => [path, { mode, id }]);
}

/** Runs setup on this tree, unless that was done on one with the same inputs and the same files that setup read. */
export async function install(base: Base, tree: TreeId): Promise<Installed> {
  const { run, outputs, hosts, env } = base.policy.setup;
  if (!run) return { folder: '', outputs: [] };
  const key = {
    run,
    outputs,
    hosts,
    env,
    copies: base.copies.digest,
    inputs: await inputsOf(base, tree),
    machine: { ...base.machine, toolchain: base.installers },
  };
  const folder = await keptFor(base, tree, key, (kept) => runSetup(base, run, tree, kept));
  return { folder: join(folder, 'files'), outputs: JSON.parse(readFileSync(join(folder, 'outputs.json'), 'utf8')) };
}

export function viewsOf({ folder, outputs }: Installed, layers: string): Mount[] {
  return outputs.map((path, index) => ({
    access: 'copy-on-write',
    source: join(folder, path),
    target: `${WORKDIR}/${path}`,
    layer: join(layers, String(index)),
  }));
}

/** Rejects with SetupFailed. The outputs go to the folder `kept`. */
function runSetup(base: Base, command: string, tree: TreeId, kept: string): Promise<Trace> {
  const { context } = base;
  const { setup } = base.policy;
  context.onStep?.('setup');
  return withScratch('setup', async (scratch) => {
    const [work, home] = [join(scratch, 'work'), join(scratch, 'home')];
    for (const folder of [work, home]) mkdirSync(folder);
    const [registries] = await Promise.all([
      registryAccess(base),
      writeTree(context, { git: tree, ...base.checkout }, work),
    ]);

    const mounts: Mount[] = [
      { access: 'write', source: work, target: WORKDIR },
      ...viewsOf(base.copies, join(scratch, 'copies')),
      ...registries.mounts(home),
    ];
    const env = { CI: 'true', ...registries.env, ...setup.env };
    const grant = {
      mounts,
      cwd: WORKDIR,
      env,
      network: registries.network,
      programs: base.programs,
      limits: { ...SETUP_LIMITS, diskMb: base.policy.limits.disk_mb },
    };
    const usedSince = await watchUse(work, [...(await base.list(tree)).keys()], home);
    await runInstall(context, probing(command), grant, `Setup (\`${command}\`)`, 'See [setup] hosts.');
    const used = usedSince();
    const outputs = keepOutputs(work, setup.outputs, kept);
    return findTrace(base, tree, used, outputs, kept);
  });
}

/** Rejects with SetupFailed, whose message starts with `title`. `advice` follows the hosts that were refused. */
export async function runInstall(
  context: Pick<Base['context'], 'sandbox' | 'signal'>,
  command: string[],
  grant: Grant,
  title: string,
  advice: string,
): Promise<void> {
  const refused = new Set<string>();
  const network = { ...grant.network, onRefused: (host: string) => void refused.add(host) };
  const { ending, stdout, stderr } = await runWithRoom(context, command, { ...grant, network });
  if (succeeded(ending)) return;
  const blocked = refused.size > 0 && `It was not allowed to reach ${[...refused].join(', ')}. ${advice}`;
  const detail = [blocked, ...[stdout, stderr].map((text) => tail(text.replace(CHATTER, '')))]
    .filter(Boolean)
    .join('\n');
  throw new SetupFailed(`${title} ${describeEnding(ending)}.`, detail);
}

async function findTrace(
  base: Base,
  tree: TreeId,
  used: Set<string> | undefined,
  outputs: string[],
  kept: string,
): Promise<Trace> {
  const { inputs, run = '' } = base.policy.setup;
  const isInput = matchGlobs(inputs);
  const paths = [...(await base.list(tree)).keys()];
  const sources = paths.filter((path) => !isInput(path));
  if (used) {
    const versioned = await findVersionFile(base, tree, { used, sources, kept });
    return versioned
      ? {
          ...traceOf(
            used,
            sources.filter((path) => path !== versioned),
            outputs,
          ),
          versioned: [versioned],
        }
      : traceOf(used, sources, outputs);
  }
  const manifests = await base.read(
    { git: tree },
    paths.filter((path) => MANIFEST.test(path)),
  );
  return assumedTrace(
    run,
    [...manifests.values()],
    sources.filter((path) => !base.isTest(path)),
  );
}

export function keepOutputs(work: string, globs: string[], kept: string): string[] {
  const isOutput = matchGlobs(globs);
  // An output that is a link would be followed on the host when it is mounted.
  const outputs = findEntries(work, (path, entry) => isOutput(path) && (entry.isDirectory() || entry.isFile()));
  for (const path of outputs) {
    mkdirSync(dirname(join(kept, 'files', path)), { recursive: true });
    renameSync(join(work, path), join(kept, 'files', path));
  }
  writeFileSync(join(kept, 'outputs.json'), JSON.stringify(outputs));
  return outputs;
}
