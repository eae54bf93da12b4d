import { moduleOperations } from '../../compose.ts';
import { checkPipeline, type PlannedNode } from '../../pipeline/check.ts';
import { expandPipeline } from '../../pipeline/syntax/expand.ts';
import { variablesIn } from '../../pipeline/variables.ts';
import { namedDestination } from '../ui/destination.ts';
import { plural, table } from '../ui/format.ts';
import { report } from '../ui/output.ts';
import { oneLine, printable, style } from '../ui/style.ts';
import { describeErrors, type PlanFlags, planOptions, printFaults, refuseToOverwrite, withSource } from './input.ts';

interface CheckFlags extends PlanFlags {
  dryRun?: boolean;
  allowHost?: string[];
}

export function check(file: string, flags: CheckFlags): Promise<void> {
  return withSource(file, flags, async (source) => {
    const result = await checkPipeline(source, {
      ...(await planOptions(file, flags)),
      operationsOf: moduleOperations(process.cwd()),
    });
    const { valid, faults, nodes, roots } = result;
    const allowed = [...(flags.allowHost ?? []), ...variablesIn(flags.env).flatMap(({ hosts }) => hosts)];
    printFaults(faults);
    report(flags, result, () => {
      if (!valid) return describeErrors(printable(file), faults);
      const verdict = `${printable(file)} is ${style.green('valid')}: ${plural(nodes.length, 'node')} in ${plural(roots, 'root')}.`;
      return flags.dryRun && nodes.length > 0 ? `${renderPlan(nodes, allowed)}\n\n${verdict}` : verdict;
    });
    if (!valid) process.exitCode = 1;
  });
}

export function expand(file: string, flags: PlanFlags): Promise<void> {
  return withSource(file, flags, (text) => {
    const source = expandPipeline(text, file);
    const { output = '-' } = flags;
    refuseToOverwrite(file, output);
    const { kind, write } = namedDestination(output);
    if (kind !== 'stdout') write(source);
    report(flags, { source }, () => (kind === 'stdout' ? forStdout(source) : `Wrote ${printable(output)}.`));
  });
}

/** Source that goes to a file or a pipe must stay as it is. */
export function forStdout(source: string): string {
  return (process.stdout.isTTY ? printable(source) : source).trimEnd();
}

function renderPlan(nodes: PlannedNode[], allowed: string[] = []): string {
  const grantOf = ({ grant: { files, hosts, model }, safety, blocked }: PlannedNode) => {
    if (blocked) return style.red('blocked');
    if (model) return 'the model';
    if (safety.startsWith('L4')) return 'the host';
    const reach = hosts && [...hosts, ...allowed].map((host) => (host === '*' ? 'any public host' : host)).join(', ');
    return oneLine([files !== 'none' && `${files} files`, reach].filter(Boolean).join('; ')) || '-';
  };
  const rows = nodes.map((node) => [
    node.node,
    node.language,
    node.safety,
    grantOf(node),
    node.handler ? 'a failure' : oneLine(node.depends_on.join(' '), 40) || '-',
    oneLine(node.intent, 50),
  ]);
  return table([['node', 'language', 'safety', 'grant', 'after', 'intent'].map(style.dim), ...rows]);
}
