import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Log } from '../../src/kernel/log/log.ts';
import { until } from '../support/rig.ts';

/** Text that runs a script, or at least makes an element, if a page ever takes it for HTML. */
export const markup = (name) => `<img src=x onerror=window.pwned=1 class=pwned><b class=pwned>${name}`;

/** A pipeline of one Python node, which writes $0xOUT. */
export const oneNode = (code, { safety = 'pure', context = '' } = {}) => `§ROOT 0xFF_T {
  ${context && `::CTX { ${context} }`}
  §ACT 0x1 {
    ::META { _intent: "try it", _safety: "${safety}" }
    ::EXEC<PYTHON> { ${code} }
    ::OUT { $0xOUT: Type<JSON> }
  }
}`;

/** Logs what only a real provider would bring about. */
export function append(rig, ...events) {
  const log = new Log(join(rig.dir, '.git/assay/log.db'));
  for (const event of events) log.append(event);
  log.close();
}

/** Starts `assay serve` on a free port. `call` sends the token unless the headers say otherwise. */
export async function serve(rig, flags = [], options = {}) {
  const server = rig.start(['serve', '--port', '0', '--json', ...flags], options);
  await until(() => server.output.stdout.endsWith('}\n') || server.child.exitCode !== null, 'the server');
  if (server.child.exitCode !== null) throw new Error(server.output.stderr);
  const { url, link, token = options.env.ASSAY_TOKEN } = JSON.parse(server.output.stdout);
  const call = (path, body, headers) => send(url + path, body, { authorization: `Bearer ${token}`, ...headers });
  return { ...server, url, link, token, call };
}

/** Through node:http, since fetch lets nobody set Host. A null header is left out. */
function send(url, body, headers) {
  const given = Object.fromEntries(Object.entries(headers).filter(([, value]) => value !== null));
  return new Promise((resolve, reject) => {
    request(url, { method: body === undefined ? 'GET' : 'POST', headers: given, agent: false }, async (response) => {
      const raw = await text(response);
      const isJson = response.headers['content-type']?.includes('json');
      resolve({ status: response.statusCode, headers: response.headers, raw, body: isJson ? JSON.parse(raw) : raw });
    })
      .on('error', reject)
      .end(typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
  });
}
