import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { Project } from '../kernel/project.ts';
import { VERSION } from '../kernel/version.ts';
import { grammarSummary } from '../pipeline/grammar.ts';
import { assetPath } from '../util/assets.ts';
import { AssayError, errorCode } from '../util/errors.ts';
import { type Hooks, Projects } from './dashboard/projects.ts';
import { dashboardRoutes } from './dashboard/routes.ts';
import { failureOf, statusOf } from './failure.ts';
import { bearer, boundedBody, readBody, sameSite } from './guard.ts';
import { executeInput, inspectInput, type PipelineSettings, Pipelines, validateInput } from './pipelines.ts';

const HOST = '127.0.0.1';

export interface ServerOptions extends PipelineSettings, Hooks {
  /** With 0, any that is free. */
  port: number;
  /** The project that it is started in, which need not be registered. */
  folder: string;
  /** The default is a new one. */
  token?: string;
  /** Also works the queue. */
  work?: boolean;
}

export interface RunningServer {
  url: string;
  token: string;
  /** Signs a browser in. The token is in the fragment, which a browser never sends anywhere. */
  link: string;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { port, folder, signal, token = randomBytes(24).toString('base64url') } = options;
  if (!/^[!-~]+$/.test(token)) throw new AssayError('usage', 'ASSAY_TOKEN must be printable ASCII, with no spaces.');
  // The working folder's own project says which of its files are held out.
  const runner = await Project.open(options.dir ?? folder);
  const projects = new Projects({ project: await Project.open(folder), folder }, runner, options);
  const app = createApp(token, projects, new Pipelines(runner, options));
  // The adapter's own Request and Response would replace those that the rest of Assay uses.
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, HOST), 'listening').catch((cause) => {
    if (errorCode(cause) !== 'EADDRINUSE') throw cause;
    throw new AssayError('port-in-use', `Port ${port} is in use.`, {
      hint: 'If that is `assay serve`, its link still works. Else choose another with --port.',
    });
  });
  signal.addEventListener('abort', () => server.close().closeAllConnections());
  if (options.work) await projects.work();
  const url = `http://${HOST}:${(server.address() as AddressInfo).port}`;
  return { url, token, link: `${url}/#token=${encodeURIComponent(token)}` };
}

function createApp(token: string, projects: Projects, pipelines: Pipelines): Hono {
  const page = readFileSync(assetPath('dashboard.html'), 'utf8');
  const app = new Hono();
  app.use(secureHeaders({ strictTransportSecurity: false, referrerPolicy: 'same-origin', xFrameOptions: 'DENY' }));
  app.use(sameSite, (context, next) => {
    context.header('Cache-Control', 'no-store');
    return next();
  });
  app.get('/health', (context) => context.json({ status: 'ok', version: VERSION }));
  app.get('/grammar', (context) => context.json(grammarSummary()));
  // The page is the same for everyone, and holds no data. It asks for that with the token.
  app.get('/', (context) => context.html(page));

  app.use(bearer(token), boundedBody);
  app.get('/openapi.json', (context) => jsonText(context, readFileSync(assetPath('openapi.json'), 'utf8')));
  app.post('/validate', async (context) => {
    const result = await pipelines.validate(await readBody(context, validateInput));
    return context.json(result, result.valid ? 200 : 400);
  });
  app.post('/execute', async (context) =>
    jsonText(context, await pipelines.execute(await readBody(context, executeInput), context.req.raw.signal)),
  );
  app.post('/inspect', async (context) => jsonText(context, pipelines.inspect(await readBody(context, inspectInput))));
  app.route('/api', dashboardRoutes(projects));

  app.notFound(({ req }) => {
    throw new AssayError('unknown-route', `There is no ${req.method} ${req.path.slice(0, 200)}.`, {
      hint: 'GET /openapi.json lists the routes.',
    });
  });
  app.onError((thrown, context) => {
    const failure = failureOf(thrown);
    return context.json(failure, statusOf(failure));
  });
  return app;
}

function jsonText(context: Context, text: string): Response {
  return context.body(text, 200, { 'Content-Type': 'application/json' });
}
