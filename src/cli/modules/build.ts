import { outcomeOf } from '../../kernel/reason.ts';
import { type Build, type BuiltModule, buildModules } from '../../modules/build.ts';
import type { LedgerEntry } from '../../modules/ledger/ledger.ts';
import { SCENARIOS_FILE, shortId, WIRING_FILE } from '../../modules/names.ts';
import { openWorkspace } from '../../modules/workspace.ts';
import { groupBy } from '../../util/collections.ts';
import { interruptSignal } from '../interrupt.ts';
import { plural, table } from '../ui/format.ts';
import { printAside, type Reporting, report } from '../ui/output.ts';
import { errorStyle, printable } from '../ui/style.ts';
import { coloured, describeRuntime, note, paragraphs, renderFaults, renderModuleFaults, splitAdvice } from './words.ts';

export async function build(names: string[], options: Reporting & { force?: boolean }): Promise<void> {
  const onJudged = ({ name, outcome }: LedgerEntry) =>
    process.stderr.isTTY && printAside(errorStyle.dim(`judged ${name}: ${outcome}`));
  const workspace = await openWorkspace();
  const built = await buildModules(workspace, { names, force: options.force, signal: interruptSignal(), onJudged });
  report(options, built, () => render(built));
  const has = (verdict: string) => built.modules.some((module) => module.verdict === verdict);
  const standing = outcomeOf(built.scenarios.flatMap(({ reasons }) => reasons));
  const isRefused = has('refused') || built.wiring.length > 0 || standing === 'refused';
  process.exitCode = has('error') || standing === 'error' ? 2 : isRefused ? 1 : 0;
}

function render({ modules, wiring, unwired, edges, scenarios }: Build): string {
  if (wiring.length > 0)
    return paragraphs(
      renderFaults(wiring),
      `The ${wiring.every(({ at }) => at?.file === SCENARIOS_FILE) ? 'scenarios were' : 'wiring was'} refused, so nothing was built.`,
    );
  const failures = modules.filter(({ reasons }) => reasons.length > 0).map(renderModuleFaults);
  const notes = [
    ...modules.flatMap(({ name, size }) => (size ? splitAdvice(name, size) : [])),
    ...new Set(modules.flatMap(imageNote)),
    ...edges.flatMap(uncheckedNote),
    ...unwired.map((folder) => note(`${printable(folder)} was not built: no node in ${WIRING_FILE} names it.`)),
  ];
  const rows = modules.map((one) => [one.name, coloured(one.verdict), shortId(one.artifact ?? ''), remarks(one)]);
  return paragraphs(
    table(rows),
    ...failures,
    renderFaults(scenarios.flatMap(({ reasons }) => reasons)),
    [...notes, summary(modules), ...scenarioSummary(scenarios)].join('\n'),
  );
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

function uncheckedNote({ from, to, line, fit }: Build['edges'][number]): string[] {
  if (fit.verdict !== 'unchecked') return [];
  return [
    note(
      printable(
        `${WIRING_FILE}:${line}: the edge from ${from} to ${to} is unchecked, since \`${fit.keyword}\` could not be decided.`,
      ),
    ),
  ];
}

function scenarioSummary(scenarios: Build['scenarios']): string[] {
  const counts = [...groupBy(scenarios, ({ status }) => status)].map(([status, all]) => `${all.length} ${status}`);
  const words = counts.join(', ');
  return scenarios.length > 0 ? [`${plural(scenarios.length, 'scenario')}: ${words}, with the live artifacts.`] : [];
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
