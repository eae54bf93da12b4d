import { requireModel } from '../../agents/model.ts';
import { moduleOperations } from '../../compose.ts';
import { workingPolicy } from '../../kernel/policy/working.ts';
import { Project } from '../../kernel/project.ts';
import { trusted } from '../../kernel/trust/trusted.ts';
import { generatePipeline } from '../../pipeline/generate.ts';
import { expandPipeline } from '../../pipeline/syntax/expand.ts';
import { AssayError } from '../../util/errors.ts';
import { namedDestination } from '../ui/destination.ts';
import { plural } from '../ui/format.ts';
import { printAside, report } from '../ui/output.ts';
import { oneLine, printable } from '../ui/style.ts';
import { forStdout } from './check.ts';
import { planOptions, printFaults } from './input.ts';
import { type RunFlags, runSource } from './run.ts';

export async function gen(description: string, flags: RunFlags & { run?: boolean }): Promise<void> {
  const destination = namedDestination(flags.output ?? '-');
  const output = destination.kind === 'stdout' ? undefined : flags.output;
  if (!description.trim()) throw new AssayError('usage', 'Describe what the pipeline should do.');
  if (destination.exists) {
    throw new AssayError('file-exists', `${output} already exists.`, { hint: 'Remove it, or name another file.' });
  }
  const project = await Project.open();
  const model = requireModel(project, trusted(project, workingPolicy(project.root)));
  const file = output ?? 'generated';
  printAside(`Asking ${printable(model.name)}…`);
  const generated = await generatePipeline(model, description, {
    ...(await planOptions(file, flags)),
    operationsOf: moduleOperations(process.cwd(), project),
    form: file.endsWith('.as') ? 'short' : 'long',
    onDraft(number, [fault, ...more]) {
      if (fault) printAside(`Draft ${number} has ${plural(more.length + 1, 'fault')}. ${oneLine(fault.message, 200)}`);
    },
  });
  if (generated.faults.length > 0) {
    printAside(`\n${printable(generated.source)}`);
    printFaults(generated.faults);
    const hint = 'Describe the steps and their data in more detail, or fix the draft above.';
    throw new AssayError('no-valid-draft', `None of ${generated.drafts} drafts passed check.`, { hint, exitCode: 1 });
  }

  const source = file.endsWith('.ae') ? expandPipeline(generated.source) : generated.source;
  if (output) destination.write(source);
  const words = () => (output ? `Wrote ${printable(output)}, which passes check.` : forStdout(source));
  if (!flags.run) return report(flags, { source, file: output, drafts: generated.drafts }, words);
  printAside(printable(words()));
  return runSource(source, file, { ...flags, output: undefined });
}
