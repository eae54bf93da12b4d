import { describeForAgent, type Reason } from '../../kernel/reason.ts';
import { implToolchainPath } from '../read/claims.ts';
import type { ModuleSnapshot } from '../read/snapshot.ts';

/** All that an attempt is told. `refusals` are the reasons of each earlier attempt that was refused. */
export function briefFor(snapshot: ModuleSnapshot, refusals: Reason[][]): string {
  const { manifest, contract, prose, toolchain, unbuilt } = snapshot;
  const list = (label: string, paths: string[]) => (paths.length > 0 ? [`- ${label}: ${paths.join(', ')}`] : []);
  const tests = Object.keys(contract.tests);
  const parts = [
    `${unbuilt ? 'Write' : 'Rewrite or repair'} the implementation of the module "${manifest.module.name}", in the current folder.`,
    [
      ...list('What it is for', [...prose.keys()]),
      ...list('Its operations, with JSON Schemas and error codes', Object.keys(contract.interface)),
      ...list(`Tests, which \`${toolchain.test.join(' ')}\` runs`, tests),
      ...list('Cases and properties, which are sent to it as calls', Object.keys(contract.conformance)),
    ].join('\n'),
    rulesFor(snapshot)
      .map((rule) => `- ${rule}`)
      .join('\n'),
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
