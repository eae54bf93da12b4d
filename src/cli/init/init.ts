import { POLICY_FILE } from '../../kernel/policy/policy.ts';
import { Project } from '../../kernel/project.ts';
import { describeGrants } from '../../kernel/trust/grants.ts';
import { type Initialised, initProject } from '../../repo/init/init.ts';
import { table } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';
import { indent, oneLine, style } from '../ui/style.ts';
import { watched } from './steps.ts';

export async function init(options: Reporting): Promise<void> {
  const result = await initProject(await Project.open(), watched());
  const [facts, next] = [summary(result), nextSteps(result)].map((rows) => indent(table(rows)));
  report(options, result, () =>
    [headline(result), facts, ...barNotes(result), ...granted(result), '', 'Next:', next].join('\n'),
  );
}

function headline({ written, found }: Initialised): string {
  return [
    ...(found.length > 0 ? [`Found ${found.join('; ')}.`] : []),
    ...(written.includes(POLICY_FILE) ? [] : [`Kept ${POLICY_FILE} as it is.`]),
    ...(written.length > 0 ? [`Wrote ${new Intl.ListFormat('en-GB').format(written)}.`] : []),
  ].join(' ');
}

function summary({ target, agent, checks }: Initialised): string[][] {
  const checkRows = checks.map(({ run = '', runner }) => [
    'check',
    `${oneLine(run, 70)}  ${style.dim(runner ? `(${runner})` : '(exit code only)')}`,
  ]);
  return [
    ['target', oneLine(target)],
    ['agent', oneLine(agent)],
    ...(checks.length > 0 ? checkRows : [['check', `none. Tasks need one: add a [[check]] to ${POLICY_FILE}`]]),
  ];
}

function barNotes({ leftOut, untried, target }: Initialised): string[] {
  if (untried)
    return [
      '',
      `The linters could not be tried, so each counts only where it passes on the base. ${oneLine(untried, 200)}`,
    ];
  const rows = leftOut.map(({ run, output }) => [
    oneLine(run, 50),
    style.dim(oneLine(output.split('\n').at(-1) ?? '', 70)),
  ]);
  return rows.length > 0
    ? ['', `These fail on ${oneLine(target)}, so they are comments in ${POLICY_FILE}:`, indent(table(rows))]
    : [];
}

function granted({ grants: { accepted, unaccepted } }: Initialised): string[] {
  return [
    ...(accepted.length > 0 ? ['', 'Accepted on this machine:', describeGrants(accepted)] : []),
    ...(unaccepted.length > 0 ? ['', 'The project asks for these things of yours:', describeGrants(unaccepted)] : []),
  ];
}

function nextSteps({ hasCommit, checks, grants, image }: Initialised): string[][] {
  return [
    ...(image?.next ? [image.next] : []),
    ...(grants.unaccepted.length > 0 ? [['assay trust', 'accept what it asks for']] : []),
    ...(hasCommit ? [] : [['git add -A && git commit -m Start', 'work begins from a commit']]),
    ['assay doctor', 'try the sandbox, the agent and the checks'],
    ...(checks.length > 0 ? [['assay do "fix the date parsing bug"', 'hand over a task']] : []),
  ].map(([command = '', purpose = '']) => [style.bold(command), style.dim(purpose)]);
}
