import type { AgentRun } from '../../agents/agent.ts';
import type { Assignment, ProposeContext } from '../../agents/assignment.ts';
import type { KeptFiles } from '../../agents/lane/files.ts';
import { propose } from '../../agents/propose.ts';
import { describeForAgent, type Reason, refusal } from '../../kernel/reason.ts';
import { withScratch } from '../../kernel/scratch.ts';
import { Store } from '../../kernel/store.ts';
import { MANIFEST_FILE } from '../names.ts';
import { globsOf, implToolchainPath } from '../read/claims.ts';
import { MAX_FOLDER_BYTES, notAFile, tooLarge } from '../read/folder.ts';
import { graft } from '../read/graft.ts';
import type { ModuleReading, ModuleSnapshot } from '../read/snapshot.ts';
import type { ModuleSources } from '../read/sources.ts';
import { type ModuleReason, reasonOf } from '../reason.ts';
import { needsOf } from '../run/runtime.ts';

export interface FillRequest extends Omit<ProposeContext, 'store'> {
  sources: ModuleSources;
  snapshot: ModuleSnapshot;
  agent: string;
}

export type Draft = AgentRun & { reading: ModuleReading };

/** One stateless attempt, in a folder that holds this module's visible files and nothing else. */
export function draftModule({ sources, snapshot, agent, ...context }: FillRequest, brief: string): Promise<Draft> {
  const { manifest } = snapshot;
  // The project's own store gets only what is judged.
  return withScratch('fill', async (scratch) => {
    const store = new Store(scratch);
    const files = [...sources.files]
      .filter(([path]) => path !== MANIFEST_FILE)
      .map(([path, { bytes, executable }]) => [path, { digest: store.put(bytes), ...(executable && { executable }) }]);
    const assignment: Assignment = {
      agent,
      role: 'worker',
      brief,
      start: { files: Object.fromEntries(files) },
      keep: { globs: globsOf(manifest, 'impl'), maxBytes: MAX_FOLDER_BYTES },
      programs: needsOf(snapshot).programs,
      limits: context.policy.limits,
      charge: { type: 'module.spent', by: agent },
    };
    const run = await propose(assignment, { ...context, store });
    const fault = run.kept && faultIn(run.kept, sources.folder);
    if (fault) return { ...run, reading: { faults: [fault] } };
    const offered = Object.entries(run.kept?.files ?? {}).map(
      ([path, { digest, executable = false }]) => [path, { bytes: store.get(digest), executable }] as const,
    );
    return { ...run, reading: graft(sources, manifest, new Map(offered)) };
  });
}

function faultIn({ leaked, unread }: KeptFiles, folder: string): ModuleReason | undefined {
  if (leaked) return refusal('secret', "The implementation holds the agent's own credential.");
  if (unread?.why === 'unreadable') return refusal('system', `${unread.path} cannot be read.`);
  return unread && reasonOf(unread.why === 'oversized' ? tooLarge(folder) : notAFile(unread.path));
}

/** All that an attempt is told. `refusals` are the reasons of each earlier attempt that was refused. */
export function briefFor(snapshot: ModuleSnapshot, refusals: Reason[][]): string {
  const { manifest, contract, prose, toolchain, unbuilt } = snapshot;
  const list = (label: string, paths: string[]) => (paths.length > 0 ? [`- ${label}: ${paths.join(', ')}`] : []);
  const tests = Object.keys(contract.tests);
  const rules = rulesFor(snapshot).map((rule) => `- ${rule}`);
  const parts = [
    `${unbuilt ? 'Write' : 'Rewrite or repair'} the implementation of the module "${manifest.module.name}", in the current folder.`,
    [
      ...list('What it is for', [...prose.keys()]),
      ...list('Its operations, with JSON Schemas and error codes', Object.keys(contract.interface)),
      ...list(`Tests, which \`${toolchain.test.join(' ')}\` runs`, tests),
      ...list('Cases and properties, which are sent to it as calls', Object.keys(contract.conformance)),
    ].join('\n'),
    rules.join('\n'),
    ...refusals.map(
      (reasons, index) =>
        `Earlier attempt ${index + 1} was refused, and you start afresh:\n${describeForAgent(reasons)}`,
    ),
  ];
  return `${parts.join('\n\n')}\n`;
}

function rulesFor({ manifest, toolchain, interface: face }: ModuleSnapshot): string[] {
  const { language, entry } = toolchain;
  const choice = implToolchainPath(manifest);
  const fixed = (['clock', 'random'] as const).filter((source) => !face.impure.includes(source));
  return [
    `Only files that match ${manifest.impl.files.join(', ')} are kept, and each of these patterns must match one. Every other change is thrown away.`,
    ['js', 'py'].includes(language)
      ? `${entry} (${language}) exports one function for each operation. It takes the input, returns the output, and throws errors that have a \`code\`.`
      : `${entry} is a program. For each line {id, op, in} on stdin it prints {id, out} or {id, error: {code, message}}. The operation __describe returns {module, operations}.`,
    ...(choice && manifest.contract.conformance.length > 0
      ? [`You may write it in JavaScript or Python: set "language" ("js" or "py") and "entry" in ${choice}.`]
      : []),
    'It runs in a read-only folder, with no network and no installed packages.',
    ...(fixed.length > 0 ? [`These are fixed when it is called: ${fixed.join(', ')}.`] : []),
    `It may have at most ${manifest.limits.max_loc} lines of code. A crowded line counts as several.`,
    'Tests that you cannot see may run too, so implement the behaviour and not the examples.',
  ];
}
