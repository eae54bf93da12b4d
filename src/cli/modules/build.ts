import { type Build, type BuiltModule, buildModules } from '../../modules/build.ts';
import { shortId, WIRING_FILE } from '../../modules/names.ts';
import { openWorkspace } from '../../modules/workspace.ts';
import { interruptSignal } from '../interrupt.ts';
import { plural, table } from '../ui/format.ts';
import { printAside, type Reporting, report } from '../ui/output.ts';
import { errorStyle, printable } from '../ui/style.ts';
import { coloured, describeRuntime, note, paragraphs, renderFaults, renderModuleFaults, splitAdvice } from './words.ts';

export async function build(names: string[], options: Reporting & { force?: boolean }): Promise<void> {
  const onJudged = ({ name, verdict }: BuiltModule) =>
    process.stderr.isTTY && printAside(errorStyle.dim(`judged ${name}: ${verdict}`));
  const workspace = await openWorkspace();
  const built = await buildModules(workspace, { names, force: options.force, signal: interruptSignal(), onJudged });
  report(options, built, () => render(built));
  const has = (verdict: string) => built.modules.some((module) => module.verdict === verdict);
  process.exitCode = has('error') ? 2 : has('refused') || built.wiring.length > 0 ? 1 : 0;
}

function render({ modules, wiring, unwired }: Build): string {
  if (wiring.length > 0) return paragraphs(renderFaults(wiring), 'The wiring was refused, so nothing was built.');
  const failures = modules.filter(({ reasons }) => reasons.length > 0).map(renderModuleFaults);
  const notes = [
    ...modules.flatMap(({ name, size }) => (size ? splitAdvice(name, size) : [])),
    ...new Set(modules.flatMap(imageNote)),
    ...unwired.map((folder) => note(`${printable(folder)} was not built: no node in ${WIRING_FILE} names it.`)),
  ];
  const rows = modules.map((one) => [one.name, coloured(one.verdict), shortId(one.artifact ?? ''), remarks(one)]);
  return paragraphs(table(rows), ...failures, [...notes, summary(modules)].join('\n'));
}

function remarks({ name, verdict, cached, runtime, heldout, artifact, live, pinned }: BuiltModule): string {
  const all = [
    verdict === 'unbuilt' && `\`assay module fill ${name}\` can start it`,
    runtime && `${cached ? 'cached' : 'judged'}, on ${describeRuntime(runtime)}`,
    verdict === 'admitted' && (heldout === 'passed' ? 'held-out tests passed' : 'no held-out tests'),
    live &&
      (pinned || live !== artifact || verdict !== 'admitted') &&
      `${shortId(live)} ${pinned ? 'is pinned' : 'stays live'}`,
  ];
  return all.filter(Boolean).join('; ');
}

function imageNote({ missingImage }: BuiltModule): string[] {
  if (!missingImage) return [];
  return [note(`no container engine has ${printable(missingImage)}, so the host's toolchain ran under bubblewrap.`)];
}

function summary(modules: BuiltModule[]): string {
  const count = (test: (module: BuiltModule) => boolean) => modules.filter(test).length;
  const verdicts = ['admitted', 'refused', 'unbuilt', 'error']
    .map((verdict) => [count((module) => module.verdict === verdict), verdict])
    .filter(([many]) => many !== 0)
    .map((pair) => pair.join(' '));
  if (modules.length === 0) return 'There are no modules. Make one with `assay module new NAME`.';
  const again =
    count(({ cached, verdict }) => cached && verdict === 'refused') > 0 ? ' --force judges a refusal again.' : '';
  return `${plural(modules.length, 'module')}: ${verdicts.join(', ')} (${count(({ cached }) => cached)} cached).${again}`;
}
