// Fresh servers for one run of a check, or for one lane. Each starts from a copy of what the seed left.
import type { TreeId } from '../../kernel/git/repository.ts';
import { withScratch } from '../../kernel/scratch.ts';
import { SANDBOX_HOME } from '../../sandbox/grant.ts';
import { describeEnding, type Sandbox, succeeded } from '../../sandbox/sandbox.ts';
import { createData, ServiceFailed } from '../../sandbox/services/instance.ts';
import { archiveOf, type Served, serve } from '../../sandbox/services/serve.ts';
import type { Base } from '../run/base.ts';
import { blamedOnTree, withCheckFolder } from '../run/check-folder.ts';
import { runWithRoom } from '../run/disk.ts';
import { tail } from '../run/results.ts';
import { install, SetupFailed } from './install.ts';
import { keptFor } from './kept.ts';
import { joinTraces, probing, type Trace, traceOf, watchUse, wholeTrace } from './trace.ts';

/** With no access times to tell, a seed is taken to read all but the tests, and these among them. */
const FOR_SEEDS = /migrat|seed|schema|fixture|\.sql$/i;

/** The sandbox that `body` gets reaches the services. Rejects with SetupFailed where this tree's seed fails. */
export async function withServices<T>(base: Base, tree: TreeId, body: (sandbox: Sandbox) => Promise<T>): Promise<T> {
  if (base.policy.service.length === 0) return body(base.context.sandbox);
  return serveFrom(base, await dataFor(base, tree), ({ sandbox }) => body(sandbox));
}

/** Runs setup and the seed, where what they leave is not kept already. Equal for two trees that get the same of both. */
export async function prepare(base: Base, tree: TreeId): Promise<string> {
  const { folder } = await install(base, tree);
  return base.policy.service.length > 0 ? `${folder} ${await dataFor(base, tree)}` : folder;
}

/** A service's own command runs in the base's files, so that no change can replace what it is tested against. */
export function serviceBase({ policy, tree }: Base): TreeId | undefined {
  return policy.service.some(({ run }) => run) ? tree : undefined;
}

function serveFrom<T>(base: Base, data: string, body: (served: Served) => Promise<T>): Promise<T> {
  const { sandbox, signal } = base.context;
  const { service: services } = base.policy;
  const git = serviceBase(base);
  if (!git) return serve(services, data, { sandbox, signal }, body);
  return withCheckFolder(base, { git }, ({ grant: { mounts, env, programs } }) =>
    serve(services, data, { sandbox, signal, grant: { mounts, env, programs } }, body),
  );
}

async function dataFor(base: Base, tree: TreeId): Promise<string> {
  const { service: services, setup } = base.policy;
  const { sandbox, signal } = base.context;
  const inputs = { services, machine: base.machine };
  const empty = () =>
    keptFor(base, tree, inputs, async (data) => {
      for (const service of services) await createData(service, archiveOf(data, service), { sandbox, signal });
      return joinTraces();
    });
  const { seed } = setup;
  if (!seed) return empty();
  const more = { setup, copies: base.copies.digest, installed: await install(base, tree), base: serviceBase(base) };
  return keptFor(base, tree, { ...inputs, ...more }, async (data) => runSeed(base, tree, seed, await empty(), data));
}

function runSeed(base: Base, tree: TreeId, seed: string, empty: string, data: string): Promise<Trace> {
  const { build } = base.policy.setup;
  base.context.onStep?.('seed');
  return withCheckFolder(base, { git: tree }, ({ folder, grant }) =>
    withScratch('seed', async (home) => {
      const paths = [...(await base.list(tree)).keys()];
      const usedSince = await watchUse(folder, paths, home);
      const mounts = [...grant.mounts, { access: 'write', source: home, target: SANDBOX_HOME } as const];
      await serveFrom(base, empty, async ({ sandbox, save }) => {
        for (const [name, command] of Object.entries({ ...(build && { 'The build': build }), 'The seed': seed })) {
          const run = runWithRoom({ ...base.context, sandbox }, probing(command), { ...grant, mounts });
          const { ending, stdout, stderr } = await run.catch(blamedOnTree);
          const output = [stdout, stderr].map(tail).filter(Boolean).join('\n');
          if (!succeeded(ending)) throw new SetupFailed(`${name} (\`${command}\`) ${describeEnding(ending)}.`, output);
        }
        await save(data).catch(blamedOnSeed);
      });
      // They started before the seed ran, so if they cannot now, the tree is at fault and not the machine.
      await serveFrom(base, data, async () => {}).catch(blamedOnSeed);
      const used = usedSince();
      const mayBeRead = (path: string) => !base.isTest(path) || FOR_SEEDS.test(path) || seed.includes(path);
      return used ? traceOf(used, paths) : wholeTrace(paths.filter(mayBeRead));
    }),
  );
}

function blamedOnSeed(error: unknown): never {
  throw error instanceof ServiceFailed ? new SetupFailed(`After the seed: ${error.message}`, error.detail) : error;
}
