import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { placeholderFor } from '../../src/pipeline/variables.ts';
import { Rig } from '../support/rig.ts';
import { act, filesHolding, js, loopbackCertificate, root, run, shell, testServer } from './support.ts';

const TOKEN = 'made/up+token=5d1c9e';
const PLACEHOLDER = placeholderFor('TOKEN');
const safety = 'read_only';

test.each(['https', 'http'])(
  'over %s, a token reaches its host and no other, and is in nothing that Assay writes',
  async (scheme) => {
    const rig = new Rig();
    const certificate = loopbackCertificate(rig);
    const tls = scheme === 'https' ? certificate.tls : undefined;
    const [atHost, atOther] = [[], []];
    const other = await testServer(tls, (request, response) => {
      atOther.push(`${request.url} ${request.headers.authorization}`);
      response.end('other');
    });
    const host = await testServer(tls, ({ url, headers: { authorization } }, response, body) => {
      atHost.push(`${url} ${authorization} ${body}`.trim());
      const away = { location: `${other.url}/landed?was=${encodeURIComponent(TOKEN)}` };
      if (url === '/away') return response.writeHead(302, away).end();
      if (url === '/denied') return response.writeHead(401, `No ${TOKEN}`).end(`Bad token ${TOKEN}`);
      const echo = JSON.stringify({ authorization, encoded: btoa(TOKEN) }).replaceAll('/', '\\/');
      response.writeHead(200, { 'x-echo': TOKEN, 'content-encoding': 'gzip' }).end(gzipSync(echo));
    });
    const get = (url) => `from urllib.request import Request, urlopen
reply = urlopen(Request(${url}, headers={"Authorization": "Bearer " + $0xTOKEN}))
text = reply.read().decode()
print(text)
return [text, reply.headers["x-echo"]]`;
    const post = `const send = (body) => fetch($0xURL + '/post', { method: 'POST', body, headers: typeof body === 'string' ? { 'content-type': 'application/json' } : {} });
    await send(JSON.stringify({ key: process.env.TOKEN, comment: 'It failed with "' + process.env.TOKEN + '"' }));
    await send(new URLSearchParams({ key: process.env.TOKEN }));
    return (await fetch($0xURL + '/query?key=' + $0xTOKEN)).json();`;
    const source = root(
      `::CTX { $0xTOKEN: "ENV:TOKEN", $0xURL: "${host.url}" }`,
      act('ECHO', get('$0xURL + "/echo"'), { safety }),
      act('AWAY', get('$0xURL + "/away"'), { safety }),
      act('DENIED', get('$0xURL + "/denied"'), { safety }),
      act('OTHER', get(`"${other.url}/direct"`), { safety }),
      js('POST', post, { safety }),
      shell('CURL', 'curl -sS -u "me:$TOKEN" "$0xURL/curl"', { safety }),
      act('READER', 'return json.loads($0xECHO[0])'),
    );
    const flags = ['--env', `TOKEN@${host.host}`, '--allow-host', other.host];
    const { value, node, log, stdout, stderr } = await run(rig, source, flags, { TOKEN, ...certificate.env });

    expect(value.READER).toEqual({ authorization: `Bearer ${PLACEHOLDER}`, encoded: '[redacted]' });
    expect([value.ECHO[1], value.TOKEN, value.AWAY[0]]).toEqual([PLACEHOLDER, PLACEHOLDER, 'other']);
    expect(node.DENIED.output.error).toContain('HTTP Error 401');
    expect(log.trace.filter(({ redacted }) => redacted)).toEqual([]);
    expect(atHost.sort()).toEqual([
      `/away Bearer ${TOKEN}`,
      `/curl Basic ${btoa(`me:${TOKEN}`)}`,
      `/denied Bearer ${TOKEN}`,
      `/echo Bearer ${TOKEN}`,
      `/post undefined key=${encodeURIComponent(TOKEN)}`,
      `/post undefined {"key":"${TOKEN}","comment":"It failed with \\"${PLACEHOLDER}\\""}`,
      `/query?key=${encodeURIComponent(TOKEN)} undefined`,
    ]);
    expect(atOther.sort()).toEqual([
      `/direct Bearer ${PLACEHOLDER}`,
      `/landed?was=${PLACEHOLDER} Bearer ${PLACEHOLDER}`,
    ]);
    await rig.ok('pipeline', 'lens');
    rig.write({ printed: stdout + stderr + (await rig.ok('pipeline', 'audit', '--no-model')).stdout });
    expect(filesHolding(rig.base, ['5d1c9e', btoa(TOKEN), btoa(`me:${TOKEN}`)])).toEqual([]);
  },
);

test('a host whose certificate is not trusted gets no token, and a token that cannot work is refused', async () => {
  const rig = new Rig();
  const host = await testServer(loopbackCertificate(rig).tls);
  const source = root(
    shell('GET', `curl -sS -H "X-Key: $TOKEN" ${host.url}`, { safety }),
    shell('HOST', 'echo "$TOKEN"', { safety: 'l4' }),
    shell('REST', 'env', { safety: 'l4' }),
  );
  const flags = ['--env', `TOKEN@${host.host}`, '--safety', 'l4'];
  const { value, node } = await run(rig, source, flags, { TOKEN });
  expect([host.requests, value.GET.stdout]).toEqual([[], expect.stringMatching(/^Assay: self.signed certificate/)]);
  expect(node.HOST.output.error).toContain('no proxy would swap it');
  expect(value.REST.stdout).not.toContain('TOKEN');

  const refusal = async (flags, env) => (await rig.start(['pipeline', 'run', 'p.ae', ...flags], { env }).done).stderr;
  expect(await refusal(flags, { TOKEN: 'abc' })).toContain('at least 6 characters');
  expect(await refusal(['--env', `TOKEN@${host.url}`], { TOKEN })).toContain('with no scheme or path');
  expect(await refusal([...flags, '--env', 'TOKEN'], { TOKEN })).toContain('both with a host and without');
});
