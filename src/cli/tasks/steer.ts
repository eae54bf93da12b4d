import { openAssay } from '../../assay.ts';
import { printAside, type Reporting, report } from '../ui/output.ts';
import { indent } from '../ui/style.ts';
import { workOne } from './wave.ts';
import { taskTable } from './words.ts';

const NEXT = 'Run `assay wave` to start it.';

export async function answer(id: string, text: string, options: Reporting): Promise<void> {
  const task = await (await openAssay()).tasks.answer(id, text);
  report(options, task, () => `Task ${id} has its answer, and goes on from where it stopped. ${NEXT}`);
}

export async function amend(id: string, text: string, options: Reporting): Promise<void> {
  const task = await (await openAssay()).tasks.amend(id, text);
  const what =
    task.id === id ? 'is queued again, with the work that it had' : `has landed, so task ${task.id} follows it up`;
  report(options, task, () => `Task ${id} ${what}. ${NEXT}`);
}

export async function submit(id: string, revision: string | undefined, options: Reporting): Promise<void> {
  const assay = await openAssay();
  await assay.tasks.submit(id, revision);
  await workOne(assay, id, {}, options);
}

export async function revert(id: string, options: Reporting): Promise<void> {
  const assay = await openAssay();
  const { revert, dependents } = await assay.tasks.revert(id);
  if (dependents.length > 0) printAside(`These tasks depend on ${id}:\n${indent(taskTable(dependents))}\n`);
  await workOne(assay, revert.id, {}, options, { dependents });
}
