// What the page calls. These routes ship with it and change with it, so they are no part of the OpenAPI description.
import { Hono } from 'hono';
import * as z from 'zod/mini';
import { halt, resume } from '../../agents/oversight/halt.ts';
import { approveTask, cancelTask, retryTask } from '../../fleet/actions.ts';
import { diffOf } from '../../fleet/diff.ts';
import { verifyOwnLog } from '../../kernel/log/verify.ts';
import { listPipelineRuns } from '../../pipeline/history.ts';
import { addTasks } from '../../tasks/add.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { describeTask } from '../../tasks/detail.ts';
import { summarize } from '../../tasks/summary.ts';
import { TASK_STATES, type Task } from '../../tasks/task.ts';
import { errorCode } from '../../util/errors.ts';
import { failureOf } from '../failure.ts';
import { readBody, readQuery } from '../input.ts';
import { lensPage } from '../lens.ts';
import { storedRun } from '../pipelines.ts';
import { taskInput } from '../task-input.ts';
import { atlasView, citedFile } from './atlas.ts';
import { fleetView, taskPage } from './fleet.ts';
import { incidentEvidence, incidentPage, logPage } from './log.ts';
import type { OpenProject, Projects } from './projects.ts';
import { receiptView, transcriptView } from './task.ts';

const count = z.optional(z.pipe(z.coerce.number(), z.int().check(z.minimum(0))));
const text = z.optional(z.string());
const query = z.strictObject({
  attempt: count,
  last: count,
  to: count,
  offset: count,
  text,
  path: text,
  state: z.optional(z.enum(TASK_STATES)),
});

// A person may do what an agent may not.
const newTask = z.extend(taskInput, {
  may_edit: z.optional(z.array(z.string())),
  proof: z.optional(z.enum(['red-green', 'unchanged'])),
});
const scope = z.strictObject({ all: z.optional(z.boolean()), reason: text });

export function dashboardRoutes(projects: Projects): Hono {
  const project = new Hono<{ Variables: OpenProject }>()
    .use(async (c, next) => {
      const open = await projects.get(c.req.param('project') ?? '');
      for (const key of ['project', 'folder', 'chores'] as const) c.set(key, open[key]);
      await next();
    })
    .get('/fleet', async (c) => c.json(await fleetView(c.var.project)))
    .get('/tasks', (c) => c.json(taskPage(c.var.project, readQuery(c, query))))
    .post('/tasks', async (c) => {
      const { may_edit: mayEdit, ...task } = await readBody(c, newTask);
      return c.json((await addTasks(c.var.project, [{ ...task, mayEdit }])).map(summarize)[0], 201);
    })
    .route('/tasks/:task', taskRoutes())
    .post('/halt', async (c) => {
      const { all, reason } = await readBody(c, scope);
      halt(all ? undefined : c.var.project, reason?.trim() || undefined);
      return c.json({});
    })
    .post('/resume', async (c) => {
      resume((await readBody(c, scope)).all ? undefined : c.var.project);
      return c.json({});
    })
    .get('/receipts/:commit', async (c) => c.json(await receiptView(c.var.project, c.req.param('commit'))))
    .get('/atlas', async (c) => c.json(await atlasView(c.var)))
    .get('/atlas/file', async (c) => c.json(await citedFile(c.var, readQuery(c, query).path ?? '')))
    .get('/runs', (c) => c.json(listPipelineRuns(c.var.project)))
    .get('/runs/:run', (c) => c.json({ text: storedRun(c.var.project, c.req.param('run')) }))
    .get('/runs/:run/lens', (c) => c.json({ text: lensPage(storedRun(c.var.project, c.req.param('run'))) }))
    .get('/incidents', (c) => c.json(incidentPage(c.var.project, readQuery(c, query).last)))
    .get('/incidents/:seq{\\d+}', (c) => c.json(incidentEvidence(c.var.project, Number(c.req.param('seq')))))
    .get('/log', (c) => c.json(logPage(c.var.project, readQuery(c, query).to)))
    .get('/chain', async (c) => c.json(await verifyOwnLog(c.var.project)));

  return new Hono().get('/projects', async (c) => c.json(await projects.list())).route('/projects/:project', project);
}

function taskRoutes() {
  return new Hono<{ Variables: OpenProject & { task: Task } }>()
    .use((c, next) => {
      c.set('task', new Backlog(c.var.project).get(c.req.param('task') ?? ''));
      return next();
    })
    .get('/', (c) => c.json(describeTask(c.var.project, c.var.task, 'person')))
    .get('/transcript', (c) => {
      const { attempt, last = 200 } = readQuery(c, query);
      return c.json(transcriptView(c.var.project, c.var.task, attempt, last));
    })
    .get('/diff', async (c) => {
      const found = await diffOf(c.var.project, c.var.task, readQuery(c, query).attempt).catch((error) => {
        if (errorCode(error) === 'no-work') return failureOf(error);
        throw error;
      });
      return c.json(found);
    })
    .post('/approve', async (c) => {
      // The attempt is required, so that nobody approves work which they did not see.
      const { attempt } = await readBody(c, z.strictObject({ attempt: z.int() }));
      const task = await approveTask(c.var.project, c.var.task.id, attempt);
      if (task.state === 'admitted') c.var.chores.land(task.id);
      return c.json(summarize(task));
    })
    .post('/retry', async (c) => {
      const { note } = await readBody(c, z.strictObject({ note: text }));
      return c.json(summarize(await retryTask(c.var.project, c.var.task.id, note?.trim() || undefined)));
    })
    .post('/cancel', async (c) => c.json(summarize(await cancelTask(c.var.project, c.var.task.id))));
}
