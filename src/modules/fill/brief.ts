import { describeForAgent, type Reason } from '../../kernel/reason.ts';
import { isLock } from '../formats/packages.ts';
import { INTERPRETERS, splitTarget } from '../names.ts';
import { implToolchainPath } from '../read/claims.ts';
import { loadModule, runnableFiles } from '../read/module.ts';
import { own } from '../values.ts';
import type { ModuleJob } from './lane.ts';

export const HOW_TO_CALL =
  "In JavaScript and TypeScript: `import { call } from 'assay-kernel/calls'`. In Python: `from assay_calls import call`. " +
  "`call('node.operation', input)` returns the output at once, with no promise, or throws the other module's error with its `code`. " +
  'Calls work when Assay judges the module, and not in this folder.';

/** All that an attempt is told. `refusals` are the reasons of each earlier attempt that was refused. */
export function briefFor(job: ModuleJob, refusals: Reason[][]): string {
  const { manifest, unbuilt } = job.snapshot;
  const task = `${unbuilt ? 'Write' : 'Rewrite or repair'} the implementation of the module "${manifest.module.name}", in the current folder.`;
  const kept = `Only files that match ${manifest.impl.files.join(', ')} are kept, and each of these patterns must match one. Every other change is thrown away.`;
  return briefOf([task, filesOf(job), bullets([kept, ...rulesFor(job)])], refusals);
}

export function briefOf(parts: string[], refusals: Reason[][]): string {
  const earlier = refusals.map(
    (reasons, index) => `Earlier attempt ${index + 1} was refused, and you start afresh:\n${describeForAgent(reasons)}`,
  );
  return `${[...parts, ...earlier].join('\n\n')}\n`;
}

export const bullets = (lines: string[]) => lines.map((line) => `- ${line}`).join('\n');

export function filesOf({ snapshot: { contract, prose, toolchain }, provisions }: ModuleJob): string {
  const list = (label: string, paths: string[]) => (paths.length > 0 ? [`${label}: ${paths.join(', ')}`] : []);
  const { NODE_OPTIONS: options } = provisions.env;
  return bullets([
    ...list('What it is for', [...prose.keys()]),
    ...list('Its operations, with JSON Schemas and error codes', Object.keys(contract.interface)),
    ...list(
      `Tests, which \`${options ? `NODE_OPTIONS=${options} ` : ''}${toolchain.test.join(' ')}\` runs`,
      Object.keys(contract.tests),
    ),
    ...list('Cases and properties, which are sent to it as calls', Object.keys(contract.conformance)),
  ]);
}

export function rulesFor(job: ModuleJob): string[] {
  const { manifest, toolchain, interface: face } = job.snapshot;
  const { language, entry } = toolchain;
  const choice = implToolchainPath(manifest);
  const fixed = (['clock', 'random'] as const).filter((source) => !face.impure.includes(source));
  const locks = Object.keys(runnableFiles(job.snapshot)).filter(isLock);
  return [
    own(INTERPRETERS, language)
      ? `${entry} (${language}) exports one function for each operation. It takes the input, returns the output, and throws errors that have a \`code\`.`
      : `${entry} is a program. For each line {id, op, in} on stdin it prints {id, out} or {id, error: {code, message}}. The operation __describe returns {module, operations}.`,
    ...(choice && manifest.contract.conformance.length > 0
      ? [
          `You may write it in JavaScript, TypeScript or Python: set "language" ("js", "ts" or "py") and "entry" in ${choice}.`,
        ]
      : []),
    `It runs in a read-only folder, with no network and ${locks.length > 0 ? `only the packages of ${locks.join(' and ')}` : 'no installed packages'}.`,
    'One process answers many calls, and no answer may depend on an earlier call.',
    ...calleesOf(job),
    ...(fixed.length > 0 ? [`These are fixed when it is called: ${fixed.join(', ')}.`] : []),
    `It may have at most ${manifest.limits.max_loc} lines of code. A crowded line counts as several.`,
    'Tests that you cannot see may run too, so implement the behaviour and not the examples.',
  ];
}

function calleesOf({ linked, program: { store } }: ModuleJob): string[] {
  if (!linked.calls) return [];
  const { edges, callees } = store.getJson(linked.calls);
  const offered = edges.flatMap(({ from, to }) => {
    const { name, op } = splitTarget(to);
    const callee = own(callees, name);
    const operations = Object.entries(callee ? loadModule(store, callee).interface.operations : {});
    const allowed = operations.filter(([each]) => op === undefined || each === op);
    return allowed.map(([each, sides]) => `${from ?? 'It'} may call ${name}.${each}: ${JSON.stringify(sides)}`);
  });
  return [...offered, HOW_TO_CALL];
}
