import { Hono } from 'hono';
import * as z from 'zod/mini';
import { editFields, personsTaskInput } from '../../tasks/input.ts';
import { readBody, readQuery } from '../guard.ts';
import type { OpenProject } from './projects.ts';
import { query } from './query.ts';
import { noWorkYet, transcriptView } from './views.ts';

const text = z.optional(z.string());
const newTask = z.extend(personsTaskInput, { may_edit: z.optional(z.array(z.string())) });
const editedTask = z.extend(z.omit(newTask, { id: true }), { ...editFields, retry: z.optional(z.boolean()) });
const words = z.strictObject({ text: z.string(), attempt: z.optional(z.int()) });

export function taskRoutes() {
  return new Hono<{ Variables: OpenProject }>()
    .get('/', async (c) => c.json(await c.var.assay.internal.taskPage(readQuery(c, query))))
    .post('/', async (c) => {
      const { may_edit: mayEdit, ...task } = await readBody(c, newTask);
      return c.json(await c.var.assay.tasks.add({ ...task, mayEdit }), 201);
    })
    .get('/:task', async (c) => c.json(await c.var.assay.internal.viewTask(c.req.param('task'))))
    .get('/:task/exam', async (c) => c.json(await c.var.assay.internal.viewExam(c.req.param('task'))))
    .get('/:task/transcript', async (c) =>
      c.json(await transcriptView(c.var.assay, c.req.param('task'), readQuery(c, query))),
    )
    .get('/:task/diff', async (c) =>
      c.json(await c.var.assay.tasks.diff(c.req.param('task'), readQuery(c, query)).catch(noWorkYet)),
    )
    .post('/:task/edit', async (c) => {
      const { may_edit: mayEdit, retry, ...edit } = await readBody(c, editedTask);
      const task = await c.var.assay.tasks.edit(c.req.param('task'), { ...edit, mayEdit });
      return c.json(retry ? await c.var.assay.tasks.retry(task.id) : task);
    })
    .post('/:task/approve', async (c) => {
      // The attempt is required, so that nobody approves work which they did not see.
      const seen = await readBody(c, z.strictObject({ attempt: z.int() }));
      const task = await c.var.assay.tasks.approve(c.req.param('task'), seen);
      if (task.state === 'admitted') c.var.worker.landSoon(task.id);
      return c.json(task);
    })
    .post('/:task/land', async (c) => {
      await c.var.worker.landNow(c.req.param('task'));
      return c.json(await c.var.assay.tasks.show(c.req.param('task')));
    })
    .post('/:task/retry', async (c) => {
      const { note } = await readBody(c, z.strictObject({ note: text }));
      return c.json(await c.var.assay.tasks.retry(c.req.param('task'), { note: note?.trim() || undefined }));
    })
    .post('/:task/answer', async (c) => {
      const { text, ...seen } = await readBody(c, words);
      return c.json(await c.var.assay.tasks.answer(c.req.param('task'), text, seen));
    })
    .post('/:task/amend', async (c) => {
      const { text, ...seen } = await readBody(c, words);
      return c.json(await c.var.assay.tasks.amend(c.req.param('task'), text, seen));
    })
    .post('/:task/submit', async (c) => {
      const { commit } = await readBody(c, z.strictObject({ commit: text }));
      return c.json(await c.var.assay.tasks.submit(c.req.param('task'), commit));
    })
    .post('/:task/revert', async (c) => {
      const reverting = await c.var.assay.tasks.revert(c.req.param('task'));
      c.var.worker.landSoon(reverting.revert.id, { lanes: 1 });
      return c.json(reverting, 201);
    })
    .post('/:task/cancel', async (c) => c.json(await c.var.assay.tasks.cancel(c.req.param('task'))));
}
