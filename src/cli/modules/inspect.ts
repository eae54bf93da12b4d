import { type Atlas, type AtlasEdge, readAtlas } from '../../modules/atlas.ts';
import { identify, type ModuleIds, gate as sizeGate } from '../../modules/inspect.ts';
import { shortId } from '../../modules/names.ts';
import { writeTypes } from '../../modules/types.ts';
import { openWorkspace } from '../../modules/workspace.ts';
import { plural, short, table } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';
import { indent, oneLine, printable, style } from '../ui/style.ts';
import { coloured, paragraphs, renderModuleFaults, splitAdvice } from './words.ts';

const NO_MODULES = 'There are no modules.';

export async function id(name: string | undefined, options: Reporting): Promise<void> {
  const modules = await identify(await openWorkspace(), name === undefined ? [] : [name]);
  const sections = modules.map((one) => ('reasons' in one ? renderModuleFaults(one) : renderIds(one)));
  report(options, { modules }, () => paragraphs(...sections) || NO_MODULES);
  if (modules.some((one) => 'reasons' in one)) process.exitCode = 1;
}

function renderIds({ name, contract, artifact, files, prose }: ModuleIds): string {
  const listing = (inArtifact: boolean) =>
    files
      .filter(({ set }) => (set === 'impl') === inArtifact)
      .map(({ set, path, digest }) => `  ${style.dim(short(digest))}  ${set.padEnd(11)}  ${oneLine(path, 300)}`);
  const lines = [
    `contract ${contract}`,
    ...listing(false),
    ...(artifact ? [`artifact ${artifact}`, ...listing(true)] : ['no artifact: it is unbuilt']),
    ...(prose.length > 0 ? [style.dim(`in no id: ${printable(prose.join(', '))}`)] : []),
  ];
  return `${style.bold(name)}\n${indent(lines.join('\n'))}`;
}

export async function gate(options: Reporting): Promise<void> {
  const modules = await sizeGate(await openWorkspace());
  const sized = modules.filter((one) => 'status' in one);
  const over = sized.filter(({ status }) => status === 'over');
  report(options, { modules }, () => {
    const rows = sized.map(({ name, status, lines, maxLines, operations }) => [
      name,
      coloured(status),
      `${lines} of ${maxLines} lines`,
      plural(operations, 'operation'),
    ]);
    const notes = [
      ...sized.flatMap((size) => splitAdvice(size.name, size)),
      ...over.map(
        ({ name, passed }) =>
          `${style.red('refused')}: ${name} has ${passed[0]}. Split it: \`assay module split ${name}\`.`,
      ),
    ];
    const unreadable = modules.filter((one) => 'reasons' in one).map(renderModuleFaults);
    return paragraphs(table(rows), ...unreadable, notes.join('\n')) || NO_MODULES;
  });
  if (over.length > 0 || sized.length < modules.length) process.exitCode = 1;
}

export async function types(options: Reporting & { output?: string }): Promise<void> {
  const written = await writeTypes(await openWorkspace(), options.output);
  report(
    options,
    written,
    () => `Wrote the types of ${plural(written.modules.length, 'module')} to ${printable(written.file)}.`,
  );
}

export async function graph(options: Reporting): Promise<void> {
  const atlas = await readAtlas(await openWorkspace());
  report(options, atlas, () => renderGraph(atlas) || NO_MODULES);
  if (atlas.leftOut.some(({ invalid }) => invalid)) process.exitCode = 1;
}

function renderGraph({ nodes, edges, leftOut }: Atlas): string {
  const nodeRows = nodes.map(({ name, state, live, contract }) => [
    name,
    coloured(state),
    live
      ? `${shortId(live.artifact)} is ${live.pinned ? 'pinned' : 'live'}${contract && live.contract !== contract.id ? ', from an earlier contract' : ''}`
      : 'nothing is live',
    oneLine(Object.keys(contract?.interface.operations ?? {}).join(', ')),
  ]);
  const notes = leftOut.map(
    ({ why, at }) => `${style.yellow('left out')}: ${printable(why)}${at ? ` (line ${at.line})` : ''}`,
  );
  return paragraphs(table(nodeRows), table(edges.map(edgeRow)), notes.join('\n'));
}

function edgeRow({ from, to, take, into, call, fit, why }: AtlasEdge): string[] {
  const end = ({ name, op }: AtlasEdge['from'], field?: string) =>
    oneLine(`${op ? `${name}.${op}` : name}${field ? ` (${field})` : ''}`);
  const fits =
    fit?.verdict === 'unchecked'
      ? `${coloured(fit.verdict)}: ${oneLine(fit.keyword)}`
      : fit
        ? coloured(fit.verdict)
        : '';
  return [end(from, take), '->', end(to, into), call ? 'call' : fits, style.dim(oneLine(why ?? ''))];
}
