import { doorTo } from '../../assay.ts';
import { examine } from '../../repo/doctor/doctor.ts';
import type { DoctorFinding } from '../../repo/doctor/finding.ts';
import { renderDiagnostic } from '../ui/failure.ts';
import { plural } from '../ui/format.ts';
import { print, type Reporting, report } from '../ui/output.ts';
import { renderReasons } from '../ui/reasons.ts';
import { indent, printable, style } from '../ui/style.ts';
import { watched } from './steps.ts';

const MARKS = { ok: style.green('ok  '), warning: style.yellow('warn'), failed: style.red('FAIL') };
const MARGIN = 16;

export async function doctor(options: Reporting): Promise<void> {
  const findings = await examine(process.cwd(), {
    ...watched(MARGIN),
    examineGitHub: (project, ...rest) => doorTo(project).internal.examineGitHub(...rest),
    onFinding: (finding) => options.json || print(renderFinding(finding)),
  });
  const failures = findings.filter(({ status }) => status === 'failed').length;
  if (failures > 0) process.exitCode = 1;
  report(options, { ok: failures === 0, findings }, () => {
    if (failures > 0) return `\n${plural(failures, 'thing')} to fix. Then run \`assay doctor\` again.`;
    if (!findings.some(({ subject }) => subject === 'baseline')) return '\nReady for modules and pipelines.';
    return `\nReady. Next: ${style.bold('assay do "fix the date parsing bug"')}`;
  });
}

function renderFinding({ subject, status, message, hint, at, reasons }: DoctorFinding): string {
  const body = [
    at ? renderDiagnostic({ message, at }) : printable(message),
    ...(reasons ? [renderReasons(reasons)] : []),
    ...(hint ? [printable(hint)] : []),
  ];
  return `${MARKS[status]}  ${subject.padEnd(10)}${indent(body.join('\n'), MARGIN).trimStart()}`;
}
