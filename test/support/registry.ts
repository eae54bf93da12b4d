import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { writeFiles } from './rig.ts';

/**
 * An npm registry on loopback, behind a certificate of its own, which the user's npm is then set to.
 * Each package has the version 1.0.0 and exports 42. `packages` gives the rest of each manifest.
 */
export async function startRegistry(rig, packages = { answer: {} }) {
  const folder = rig.folder('registry', {});
  const openssl =
    'openssl req -x509 -newkey ed25519 -nodes -keyout key.pem -out ca.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1,DNS:localhost';
  execFileSync('sh', ['-c', openssl], { cwd: folder, stdio: 'ignore' });
  const read = (name) => readFileSync(join(folder, name));
  const [requests, pages] = [[], new Map()];
  const server = createServer({ key: read('key.pem'), cert: read('ca.pem') }, (request, response) => {
    requests.push(request);
    if (request.url.endsWith('/')) response.setHeader('content-type', 'text/html');
    response.writeHead(pages.has(request.url) ? 200 : 404).end(pages.get(request.url) ?? '{}');
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => server.close());
  const url = `https://127.0.0.1:${server.address().port}/`;

  for (const [name, fields] of Object.entries(packages)) {
    const manifest = { name, version: '1.0.0', ...fields };
    writeFiles(folder, {
      'package/package.json': JSON.stringify(manifest),
      'package/index.js': 'module.exports = 42;',
    });
    const archive = execFileSync('tar', ['czf', '-', 'package'], { cwd: folder });
    const path = `${name}/-/${name}-1.0.0.tgz`;
    const dist = { tarball: url + path, integrity: `sha512-${createHash('sha512').update(archive).digest('base64')}` };
    pages.set(`/${path}`, archive);
    pages.set(
      `/${name}`,
      JSON.stringify({ name, 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': { ...manifest, dist } } }),
    );
  }
  const certificate = join(folder, 'ca.pem');
  writeFiles(rig.env.HOME, { '.npmrc': `registry=${url}\ncafile=${certificate}\n` });
  return { url, requests, certificate, pages };
}
