import { readFileSync } from 'node:fs';
import { type Context, Hono } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { VERSION } from '../kernel/version.ts';
import { grammarSummary } from '../pipeline/grammar.ts';
import { assetPath } from '../util/assets.ts';
import { AssayError } from '../util/errors.ts';
import type { Projects } from './dashboard/projects.ts';
import { dashboardRoutes } from './dashboard/routes.ts';
import { failureOf, statusOf } from './failure.ts';
import { bearer, boundedBody, sameSite } from './guard.ts';
import { readBody } from './input.ts';
import { executeInput, inspectInput, type Pipelines, validateInput } from './pipelines.ts';

export interface Services {
  token: string;
  projects: Projects;
  pipelines: Pipelines;
}

export function createApp({ token, projects, pipelines }: Services): Hono {
  const page = readFileSync(assetPath('dashboard.html'), 'utf8');
  const app = new Hono();
  app.use(
    secureHeaders({ strictTransportSecurity: false, referrerPolicy: 'same-origin', xFrameOptions: 'DENY' }),
    sameSite,
    (context, next) => {
      context.header('Cache-Control', 'no-store');
      return next();
    },
  );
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
