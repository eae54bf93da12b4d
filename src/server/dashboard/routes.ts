// What the page calls. These routes ship with it and change with it, so they are no part of the OpenAPI description.

import { Hono } from 'hono';
import * as z from 'zod/mini';
import { halt, resume } from '../../agents/oversight/halt.ts';
import { haltAll, resumeAll } from '../../agents/oversight/halt-all.ts';
import { endPause } from '../../agents/oversight/pauses.ts';
import { AssayError } from '../../util/errors.ts';
import { readBody, readQuery } from '../guard.ts';
import { lensPage } from '../lens.ts';
import { storedRun } from '../pipelines.ts';
import { atlasView, citedFile } from './atlas.ts';
import { streamProjects } from './events.ts';
import type { OpenProject, Projects } from './projects.ts';
import { query } from './query.ts';
import { taskRoutes } from './task-routes.ts';
import { fleetView, incidentPage, logPage, receiptView, runPage } from './views.ts';

const text = z.optional(z.string());
const wish = z.strictObject({ goal: z.string(), agent: text });
const scope = z.strictObject({ all: z.optional(z.boolean()), reason: text });

export function dashboardRoutes(projects: Projects): Hono {
  const project = new Hono<{ Variables: OpenProject }>()
    .use(async (c, next) => {
      const open = await projects.get(c.req.param('project') ?? '');
      for (const key of Object.keys(open) as (keyof OpenProject)[]) c.set(key, open[key]);
      await next();
    })
    .get('/inbox', async (c) => c.json(await c.var.assay.internal.inbox(readQuery(c, query).last)))
    .get('/fleet', async (c) => c.json(await fleetView(c.var.assay)))
    .get('/report', async (c) => c.json(await c.var.assay.tasks.report({ since: readQuery(c, query).since })))
    .post('/checklists', async (c) => {
      const { checklist } = await readBody(c, z.strictObject({ checklist: z.string() }));
      return c.json(await c.var.assay.internal.importChecklist(checklist), 201);
    })
    .route('/tasks', taskRoutes())
    .route('/', planRoutes())
    .route('/', controlRoutes())
    .get('/receipts/:commit', async (c) => c.json(await receiptView(c.var.assay, c.req.param('commit'))))
    .get('/atlas', async (c) => c.json(await atlasView(c.var, readQuery(c, query).path)))
    .get('/atlas/file', async (c) => c.json(await citedFile(c.var, readQuery(c, query).path ?? '')))
    .get('/runs', (c) => c.json(runPage(c.var.project, readQuery(c, query).last)))
    .get('/runs/:run', (c) => c.json({ text: storedRun(c.var.project, c.req.param('run')) }))
    .get('/runs/:run/lens', (c) => c.json({ text: lensPage(storedRun(c.var.project, c.req.param('run'))) }))
    .get('/incidents', async (c) => c.json(await incidentPage(c.var.assay, readQuery(c, query).last)))
    .get('/incidents/:seq{\\d+}', async (c) =>
      c.json(await c.var.assay.internal.incidentEvidence(Number(c.req.param('seq')))),
    )
    .get('/log', async (c) => c.json(await logPage(c.var.assay, readQuery(c, query).to)))
    .get('/chain', async (c) => c.json(await c.var.upkeep.checkChain()));

  return new Hono()
    .get('/projects', async (c) => c.json(await projects.list()))
    .get('/events', (c) => streamProjects(c, projects))
    .route('/projects/:project', project);
}

function planRoutes() {
  return new Hono<{ Variables: OpenProject }>()
    .post('/plans', async (c) => {
      const { goal, agent } = await readBody(c, wish);
      return c.json(await c.var.assay.tasks.plan(goal, { agent, signal: c.req.raw.signal }), 201);
    })
    .post('/plans/:plan/edit', async (c) => {
      const { text } = await readBody(c, z.strictObject({ text: z.string() }));
      return c.json(await c.var.assay.internal.editPlan(c.req.param('plan'), text));
    })
    .post('/plans/:plan/accept', async (c) => {
      const { digest } = await readBody(c, z.strictObject({ digest: text }));
      return c.json(await c.var.assay.internal.acceptPlan(c.req.param('plan'), digest), 201);
    })
    .post('/plans/:plan/discard', async (c) => {
      await c.var.assay.internal.discardPlan(c.req.param('plan'));
      return c.json({});
    })
    .post('/planner/start', async (c) => {
      const { goal, agent } = await readBody(c, wish);
      c.var.planner.start(goal, agent);
      return c.json({}, 202);
    })
    .post('/planner/stop', (c) => {
      c.var.planner.stop();
      return c.json({});
    });
}

function controlRoutes() {
  return new Hono<{ Variables: OpenProject }>()
    .post('/work', (c) => {
      c.var.worker.start();
      return c.json({}, 202);
    })
    .post('/halt', async (c) => {
      const { all, reason } = await readBody(c, scope);
      const why = reason?.trim() || undefined;
      await (all ? haltAll(c.var.project.root, why) : halt(c.var.project, why));
      return c.json({});
    })
    .post('/resume', async (c) => {
      await ((await readBody(c, scope)).all ? resumeAll(c.var.project.root) : resume(c.var.project));
      return c.json({});
    })
    .post('/pauses/end', async (c) => {
      endPause(c.var.project, (await readBody(c, z.strictObject({ agent: z.string() }))).agent);
      return c.json({});
    })
    .post('/chain/replace', async (c) => {
      const { how } = await readBody(c, z.strictObject({ how: z.enum(['restore', 'restart']) }));
      // A page that is out of date must not set a sound log aside.
      if ((await c.var.upkeep.checkChain()).valid) throw new AssayError('wrong-state', 'The chain holds again.');
      return c.json(await c.var.worker.whileStopped(() => c.var.upkeep.replaceLog(how)));
    });
}
