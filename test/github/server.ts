import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { complete, replyFaults, requestFaults, route } from './description.ts';

export const TOKEN = 'made-up-token-for-the-stand-in';

/**
 * Serves a Forge on loopback. The test fails if any request or reply departs from GitHub's description.
 * `before` and `after` see each call, and may answer in its place with {status, headers, message}: as an outage or a
 * rate limit does, which GitHub documents for all operations and not in each one's description.
 */
export async function serve(forge) {
  const api = { url: '', calls: [], faults: [], pageSize: 100, before: undefined, after: undefined };
  const server = createServer(async (request, response) => {
    const reply = await answer(api, forge, request).catch((error) => {
      api.faults.push(error.stack);
      return { status: 400, message: 'The stand-in refused this request.' };
    });
    if (reply.hangUp) return response.destroy();
    const body = JSON.stringify(reply.body ?? { message: reply.message });
    const etag = `"${createHash('sha256').update(`${body}${reply.headers?.link}`).digest('hex')}"`;
    const isUnchanged = reply.status === 200 && request.headers['if-none-match'] === etag;
    if (reply.call) reply.call.status = isUnchanged ? 304 : reply.status;
    response.writeHead(isUnchanged ? 304 : reply.status, {
      'content-type': 'application/json',
      etag,
      ...reply.headers,
    });
    response.end(isUnchanged ? undefined : body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  api.url = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(api.faults).toEqual([]);
  });
  return api;
}

async function answer(api, forge, request) {
  const url = new URL(request.url, api.url);
  const sent = await text(request);
  const { operation, path } = route(request.method, url.pathname) ?? {};
  if (!operation) throw new Error(`GitHub has no ${request.method} ${url.pathname}.`);
  const params = { ...Object.fromEntries(url.searchParams), ...path };
  const call = { id: operation.operationId, params, body: sent ? JSON.parse(sent) : undefined, time: Date.now() };
  api.calls.push(call);
  api.faults.push(...requestFaults(operation, params, call.body));
  if (request.headers.authorization !== `Bearer ${TOKEN}`) return { status: 401, message: 'Bad credentials' };
  if (`${params.owner}/${params.repo}` !== 'acme/widgets') return { status: 404, message: 'Not Found' };

  const instead = await api.before?.(call);
  if (instead) return { call, ...instead };
  const headers = {};
  const page = (items) => {
    const [size, number] = [Math.min(Number(params.per_page ?? 30), api.pageSize), Number(params.page ?? 1)];
    url.searchParams.set('page', `${number + 1}`);
    if (items.length > size * number) headers.link = `<${url}>; rel="next"`;
    return items.slice(size * (number - 1), size * number);
  };
  const [status, partial] = forge[call.id](params, call.body, page);
  const body = complete(operation, status, partial);
  api.faults.push(...replyFaults(operation, status, body));
  return { call, ...((await api.after?.(call)) ?? { status, headers, body }) };
}
