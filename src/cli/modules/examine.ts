import { describeStrength, describeSurvivor, percentCaught } from '../../kernel/strength.ts';
import { type Differences, differ as findDifferences } from '../../modules/compare/differ.ts';
import { shortId } from '../../modules/names.ts';
import { exchange } from '../../modules/run/cases.ts';
import { type ModuleStrength, measureStrength } from '../../modules/strength.ts';
import { openWorkspace } from '../../modules/workspace.ts';
import { sum } from '../../util/collections.ts';
import { interruptSignal } from '../interrupt.ts';
import { plural } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';
import { indent, oneLine, printable } from '../ui/style.ts';
import { note, paragraphs, safeJson } from './words.ts';

export async function differ(name: string, options: Reporting & { inputs?: number }): Promise<void> {
  const found = await findDifferences(await openWorkspace(), name, {
    inputs: options.inputs,
    signal: interruptSignal(),
  });
  report(options, found, () => renderDifferences(found));
  if (found.disagreements.length > 0) process.exitCode = 1;
}

export function renderDifferences({ name, artifacts, inputs, disagreements }: Differences): string {
  if (artifacts.length < 2)
    return `The contract of ${name} has ${plural(artifacts.length, 'admitted artifact')}, so there is nothing to compare.`;
  const [who, sent] = [`${artifacts.length} artifacts of ${name}`, plural(sum(Object.values(inputs)), 'input')];
  const unsent = Object.keys(inputs).filter((op) => inputs[op] === 0);
  const notes = unsent.map((op) =>
    note(`no input could be made for ${oneLine(op)}. Give its schema some \`examples\`.`),
  );
  if (disagreements.length === 0) return [`The ${who} agree on ${sent}.`, ...notes].join('\n');
  const each = disagreements.map(({ case: one, answers }) => {
    const lines = answers.map(
      (answer) => `${shortId(answer.artifact)}: ${printable(exchange(one.op, one.in, answer))}`,
    );
    return `${lines.join('\n')}\n${indent(safeJson(one))}`;
  });
  const summary = `The ${who} disagree in ${plural(disagreements.length, 'way')} on ${sent}, so the contract has a hole.`;
  return paragraphs(
    ...each,
    [...notes, summary, 'Check what each case expects, and add it to conformance.json.'].join('\n'),
  );
}

export async function strength(name: string, options: Reporting & { mutants?: number }): Promise<void> {
  const measured = await measureStrength(await openWorkspace(), name, {
    mutants: options.mutants,
    signal: interruptSignal(),
  });
  report(options, measured, () => renderStrength(measured));
}

function renderStrength(measured: ModuleStrength): string {
  const { name, artifact, survivors } = measured;
  const percent = percentCaught(measured);
  if (percent === undefined) return `${name} ${shortId(artifact)} has no code that Assay can mutate.`;
  const head = `${name} ${shortId(artifact)}: ${percent}%, ${describeStrength(measured)}.`;
  return [head, ...survivors.map((survivor) => indent(printable(describeSurvivor(survivor))))].join('\n');
}
