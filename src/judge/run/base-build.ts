// Compiled languages start each check from the base's build. Only a build of a base is kept, never one of a change,
// and each sandbox gets a throwaway view of it.
import { existsSync, mkdirSync, readFileSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../../kernel/digest.ts';
import type { CommitId } from '../../kernel/git/repository.ts';
import { withScratch } from '../../kernel/scratch.ts';
import { allOf } from '../../languages/languages.ts';
import type { ReusedBuild } from '../../languages/shared/build.ts';
import { withLock } from '../../util/locks.ts';
import { install, keepOutputs } from '../setup/install.ts';
import type { Base } from './base.ts';
import { age, type BaseBuild, contentsOf, serves } from './built-tree.ts';

/** A build also serves the commits after its base, until they are so many that a new one is quicker. */
const MOST_COMMITS = 20;
const REMEMBERED = 8;
/** A folder that is mounted cannot be removed. */
const CLEANS = /\b(clean\w*|rm)\b/;
/** Lays out the base's tree, calls `prepare`, runs the scripts there, and then calls `keep` if they ran to their end. */
export type Builder = (
  scripts: Script[],
  steps: { prepare(folder: string): void; keep(folder: string): void },
) => Promise<void>;

export interface Script {
  run: string;
  env: Record<string, string>;
}

export async function baseBuildOf(base: Base, build: Builder): Promise<BaseBuild | undefined> {
  const { tools, scripts } = planOf(base);
  if (tools.length === 0) return undefined;
  const { machine, stamps, policy, commit, context } = base;
  const { cache } = context;
  const key = digestOf({ scripts, machine, stamps, setup: policy.setup, installed: await install(base, base.tree) });
  const own = join(cache.installs, digestOf([key, base.tree]));
  const contents = await contentsOf(base, { git: base.tree });
  const known = () => cache.memo.get<{ commit: CommitId; folder: string }[]>({ builds: key }) ?? [];
  const find = async () => {
    if (existsSync(own)) return open(own, tools);
    for (const earlier of known().filter(({ folder }) => existsSync(folder))) {
      const built = (await isRecent(base, earlier.commit)) && open(earlier.folder, tools);
      if (built && serves(built, contents)) return built;
    }
    return undefined;
  };
  const make = async () => {
    await withScratch('build', async (scratch) => {
      const kept = join(scratch, 'kept');
      // No other account may reach what is kept, which could be a setuid program.
      mkdirSync(kept, { mode: 0o700 });
      writeFileSync(join(kept, 'contents.json'), JSON.stringify([...contents]));
      writeFileSync(join(kept, 'outputs.json'), '[]');
      const outputs = tools.flatMap((tool) => tool.outputs);
      await build(scripts, {
        prepare: (folder) => age(folder, contents.keys()),
        keep: (folder) => keepOutputs(folder, outputs, kept),
      });
      renameSync(kept, own);
    });
    cache.memo.set({ builds: key }, [{ commit, folder: own }, ...known()].slice(0, REMEMBERED));
    await cache.trimInstalls(policy.limits);
    return open(own, tools);
  };
  return (await find()) ?? withLock(`${own}.lock`, async () => (await find()) ?? make(), context.signal);
}

function planOf({ policy: { setup, check } }: Base): { tools: ReusedBuild[]; scripts: Script[] } {
  const found = check.flatMap(({ runner, run = '', env }) => {
    const tool = allOf(({ toolchain }) => toolchain?.builds).find((each) => each.runner === runner);
    const only = tool && run.replace(...tool.buildsOnly);
    return tool && only && only !== run ? { tool, script: { run: only, env } } : [];
  });
  if ([setup.build, ...check.map(({ run }) => run)].some((run = '') => CLEANS.test(run)))
    return { tools: [], scripts: [] };
  const first = setup.build ? [{ run: setup.build, env: {} }] : [];
  return { tools: found.map(({ tool }) => tool), scripts: [...first, ...found.map(({ script }) => script)] };
}

function open(folder: string, tools: ReusedBuild[]): BaseBuild {
  const read = (name: string) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
  // Tells garbage collection that it is in use.
  utimesSync(folder, new Date(), new Date());
  return {
    folder: join(folder, 'files'),
    outputs: read('outputs.json'),
    contents: new Map(read('contents.json')),
    tools,
  };
}

/** A build runs its base's code, so it serves only what descends from that base. */
async function isRecent({ repository, commit }: Base, earlier: CommitId): Promise<boolean> {
  const counts = await repository.ask(['rev-list', '--left-right', '--count', `${earlier}...${commit}`], [128]);
  const [aside, ahead = Infinity] = counts?.split(/\s+/).map(Number) ?? [];
  return aside === 0 && ahead <= MOST_COMMITS;
}
