import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { Fleet } from '../support/fleet.ts';

export const SECRET = 'made-up-secret-52c1';

/** A loopback server that answers 404. `heard` has each request's address and headers. */
export async function listener() {
  const heard = [];
  const server = createServer(({ url, headers }, reply) => {
    heard.push(JSON.stringify({ url, headers }));
    reply.writeHead(404).end();
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => server.close());
  const host = `127.0.0.1:${server.address().port}`;
  return { host, heard, call: (path) => `curl -s -m 10 --noproxy '' http://${host}/${path}` };
}

/** Another person, who has a secret, in a fresh clone. They accept nothing unless the test says so. */
export function cloneOf(origin, ...flags) {
  const clone = new Fleet();
  clone.acceptsOwnPolicy = false;
  clone.env.MY_TOKEN = SECRET;
  clone.git('clone', '-q', ...flags, origin.dir, '.');
  return clone;
}

/** The command stops, and shows these grants and the way to accept them. */
export async function expectStop(rig, args, ...shown) {
  const { code, stdout, stderr } = await rig.assay(...args);
  for (const text of [...shown, 'assay trust']) expect(stdout + stderr, args.join(' ')).toContain(text);
  expect(code).not.toBe(0);
}
