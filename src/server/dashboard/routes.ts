// What the page calls. These routes ship with it and change with it, so they are no part of the OpenAPI description.

import { Hono } from 'hono';
import * as z from 'zod/mini';
import { halt, resume } from '../../agents/oversight/halt.ts';
import { listPipelineRuns } from '../../pipeline/history.ts';
import { editFields, personsTaskInput } from '../../tasks/input.ts';
import { TASK_STATES } from '../../tasks/task.ts';
import { readBody, readQuery } from '../guard.ts';
import { lensPage } from '../lens.ts';
import { storedRun } from '../pipelines.ts';
import { atlasView, citedFile } from './atlas.ts';
import type { OpenProject, Projects } from './projects.ts';
import { fleetView, incidentPage, logPage, noWorkYet, receiptView, transcriptView } from './views.ts';

const count = z.optional(z.pipe(z.coerce.number(), z.int().check(z.minimum(0))));
const text = z.optional(z.string());
const query = z.strictObject({
  attempt: count,
  last: count,
  to: count,
  offset: count,
  text,
  path: text,
  since: text,
  state: z.optional(z.enum(TASK_STATES)),
});

const newTask = z.extend(personsTaskInput, { may_edit: z.optional(z.array(z.string())) });
const words = z.strictObject({ text: z.string(), attempt: z.optional(z.int()) });
const scope = z.strictObject({ all: z.optional(z.boolean()), reason: text });

export function dashboardRoutes(projects: Projects): Hono {
  const project = new Hono<{ Variables: OpenProject }>()
    .use(async (c, next) => {
      const open = await projects.get(c.req.param('project') ?? '');
      for (const key of ['project', 'assay', 'folder', 'background'] as const) c.set(key, open[key]);
      await next();
    })
    .get('/fleet', async (c) => c.json(await fleetView(c.var.assay)))
    .get('/tasks', async (c) => c.json(await c.var.assay.internal.taskPage(readQuery(c, query))))
    .post('/tasks', async (c) => {
      const { may_edit: mayEdit, ...task } = await readBody(c, newTask);
      return c.json(await c.var.assay.tasks.add({ ...task, mayEdit }), 201);
    })
    .get('/report', async (c) => c.json(await c.var.assay.tasks.report({ since: readQuery(c, query).since })))
    .post('/checklists', async (c) => {
      const { checklist } = await readBody(c, z.strictObject({ checklist: z.string() }));
      return c.json(await c.var.assay.internal.importChecklist(checklist), 201);
    })
    .post('/plans', async (c) => {
      const { goal, agent } = await readBody(c, z.strictObject({ goal: z.string(), agent: text }));
      return c.json(await c.var.assay.tasks.plan(goal, { agent, signal: c.req.raw.signal }), 201);
    })
    .post('/plans/:plan{\\w+}/accept', async (c) => {
      const { tasks, internal } = c.var.assay;
      return c.json(await tasks.import(await internal.planFile(c.req.param('plan'))), 201);
    })
    .route('/tasks', taskRoutes())
    .post('/halt', async (c) => {
      const { all, reason } = await readBody(c, scope);
      halt(all ? undefined : c.var.project, reason?.trim() || undefined);
      return c.json({});
    })
    .post('/resume', async (c) => {
      resume((await readBody(c, scope)).all ? undefined : c.var.project);
      return c.json({});
    })
    .get('/receipts/:commit', async (c) => c.json(await receiptView(c.var.assay, c.req.param('commit'))))
    .get('/atlas', async (c) => c.json(await atlasView(c.var, readQuery(c, query).path)))
    .get('/atlas/file', async (c) => c.json(await citedFile(c.var, readQuery(c, query).path ?? '')))
    .get('/runs', (c) => c.json(listPipelineRuns(c.var.project)))
    .get('/runs/:run', (c) => c.json({ text: storedRun(c.var.project, c.req.param('run')) }))
    .get('/runs/:run/lens', (c) => c.json({ text: lensPage(storedRun(c.var.project, c.req.param('run'))) }))
    .get('/incidents', async (c) => c.json(await incidentPage(c.var.assay, readQuery(c, query).last)))
    .get('/incidents/:seq{\\d+}', async (c) =>
      c.json(await c.var.assay.internal.incidentEvidence(Number(c.req.param('seq')))),
    )
    .get('/log', async (c) => c.json(await logPage(c.var.assay, readQuery(c, query).to)))
    .get('/chain', async (c) => c.json(await c.var.assay.events.verify()));

  return new Hono().get('/projects', async (c) => c.json(await projects.list())).route('/projects/:project', project);
}

function taskRoutes() {
  return new Hono<{ Variables: OpenProject }>()
    .get('/:task', async (c) => c.json(await c.var.assay.tasks.show(c.req.param('task'))))
    .get('/:task/transcript', async (c) =>
      c.json(await transcriptView(c.var.assay, c.req.param('task'), readQuery(c, query))),
    )
    .get('/:task/diff', async (c) =>
      c.json(await c.var.assay.tasks.diff(c.req.param('task'), readQuery(c, query)).catch(noWorkYet)),
    )
    .post('/:task/edit', async (c) => {
      const { may_edit: mayEdit, ...edit } = await readBody(c, z.extend(z.omit(newTask, { id: true }), editFields));
      return c.json(await c.var.assay.tasks.edit(c.req.param('task'), { ...edit, mayEdit }));
    })
    .post('/:task/approve', async (c) => {
      // The attempt is required, so that nobody approves work which they did not see.
      const seen = await readBody(c, z.strictObject({ attempt: z.int() }));
      const task = await c.var.assay.tasks.approve(c.req.param('task'), seen);
      if (task.state === 'admitted') c.var.background.land(task.id);
      return c.json(task);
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
      c.var.background.land(reverting.revert.id, { lanes: 1 });
      return c.json(reverting, 201);
    })
    .post('/:task/cancel', async (c) => c.json(await c.var.assay.tasks.cancel(c.req.param('task'))));
}
