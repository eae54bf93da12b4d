import { resolve } from 'node:path';
import { Project, requireRepository } from '../../kernel/project.ts';
import { guardLogs } from '../../repo/hooks/append-only.ts';
import { printAside } from '../ui/output.ts';
import { renderReasons } from '../ui/reasons.ts';

export async function run(): Promise<void> {
  const index = process.env.GIT_INDEX_FILE;
  const reasons = await guardLogs(requireRepository(await Project.open()), index && resolve(index));
  if (reasons.length === 0) return;
  printAside(`${renderReasons(reasons)}\n\nAssay stopped this commit. To update a log: assay log export > FILE`);
  process.exitCode = 1;
}
