import { existsSync } from 'node:fs';
import { findModel } from '../../agents/model.ts';
import { workingPolicy } from '../../kernel/policy/working.ts';
import { Project } from '../../kernel/project.ts';
import { trusted } from '../../kernel/trust/trusted.ts';
import { auditRun } from '../../pipeline/audit/audit.ts';
import { findPipelineRun } from '../../pipeline/history.ts';
import { OUTPUT_FILE } from '../../pipeline/run/folder.ts';
import { AssayError } from '../../util/errors.ts';
import { decodeText, readNamedFile } from '../../util/files.ts';
import { type Reporting, report } from '../ui/output.ts';
import { printable } from '../ui/style.ts';

export async function audit(target: string | undefined, flags: Reporting & { model: boolean }): Promise<void> {
  const project = await Project.open();
  const name = target ?? OUTPUT_FILE;
  const log = logNamed(project, name);
  const model = flags.model ? findModel(project, trusted(project, workingPolicy(project.root))) : undefined;
  const result = await auditRun(log, { name, model });
  report(flags, result, () => printable(result.report));
  if (!result.consistent) process.exitCode = 1;
}

/** The text of a log, by its file or its execution id. */
export function logNamed(project: Project, name: string): string {
  if (existsSync(name) || !name.startsWith('exe_')) return decodeText(readNamedFile(name), name);
  const stored = findPipelineRun(project, name);
  if (!stored) throw new AssayError('no-such-run', `This project has no run ${name}.`);
  return stored.json;
}
