import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Project } from '../kernel/project.ts';
import { AssayError, errorCode } from '../util/errors.ts';
import { createApp } from './app.ts';
import { Projects } from './dashboard/projects.ts';
import { type PipelineSettings, Pipelines } from './pipelines.ts';

const HOST = '127.0.0.1';

export interface ServerOptions extends PipelineSettings {
  /** With 0, any that is free. */
  port: number;
  /** The project that it is started in, which need not be registered. */
  folder: string;
  /** The default is a new one. */
  token?: string;
  /** Stops the server, and the work that it started. */
  signal: AbortSignal;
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
  const projects = new Projects({ project: await Project.open(folder), folder }, runner, signal);
  const app = createApp({ token, projects, pipelines: new Pipelines(runner, options) });
  // The adapter's own Request and Response would replace those that the rest of Assay uses.
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, HOST), 'listening').catch((cause) => {
    if (errorCode(cause) !== 'EADDRINUSE') throw cause;
    throw new AssayError('port-in-use', `Port ${port} is in use.`, {
      hint: 'If that is `assay serve`, its link still works. Else choose another with --port.',
    });
  });
  signal.addEventListener('abort', () => server.close().closeAllConnections());
  const url = `http://${HOST}:${(server.address() as AddressInfo).port}`;
  return { url, token, link: `${url}/#token=${encodeURIComponent(token)}` };
}
