import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runInShell } from '../support/docs.ts';
import { Rig, ROOT } from '../support/rig.ts';
import { filesHolding, loopbackCertificate, testServer, textModel } from './support.ts';

function withExamples() {
  const rig = new Rig();
  cpSync(join(ROOT, 'examples/pipelines'), rig.dir, { recursive: true });
  return rig;
}

test('the CSV report works in a shell pipe, and on files as people and spreadsheets save them', async () => {
  const rig = withExamples();
  const pipe = `echo '{"AT_LEAST": 150}' | assay pipeline run report.ae --input - --print REPORT | tail -n +2 | sort -r`;
  expect(await runInShell(rig, pipe)).toMatchObject({ code: 0, stdout: 'West,199.25\nSouth,209.00\n' });

  const clean = rig.read('sales.csv');
  const german = clean.replaceAll(',', ';').replaceAll('.', ',').replace('\n', '\n;;;;\n\n');
  rig.write({
    'saved.csv': `\ufeffSales in March;;;;\n${german};;;;\n`.replaceAll('\n', '\r\n'),
    'saved.json': '\ufeff\r\n{\r\n\r\n  "FILE": "saved.csv",\r\n  "AT_LEAST": "0"\r\n}\r\n\r\n',
    'thousands.csv': clean.replace('58.25', '"1,250"'),
  });
  const report = (...flags) => rig.assay('pipeline', 'run', 'report.ae', '--print', 'REPORT', ...flags);
  expect((await report('--input', 'saved.json')).stdout).toBe(
    'region,sales\nSouth,209.00\nWest,199.25\nNorth,129.00\n',
  );
  expect(await report('--set', 'FILE=thousands.csv')).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining("Line 5: unit_price is '1,250'"),
  });
  expect((await report('--input', 'saved.csv')).stderr).toContain('saved.csv looks like a table');
});

test('the paged fetch gets every page with its token, from a server that fails now and then', async () => {
  const rig = withExamples();
  const { tls, env } = loopbackCertificate(rig);
  const API_TOKEN = 'made-up-token-77e1';
  const mishaps = { 1: ['busy'], 3: ['cut', 'busy'] };
  const server = await testServer(tls, ({ url, headers }, response) => {
    const page = Number(url.split('=')[1]);
    const mishap = mishaps[page]?.shift();
    if (mishap === 'cut') return response.destroy();
    if (mishap || headers.authorization !== `Bearer ${API_TOKEN}`)
      return response.writeHead(503).end(headers.authorization);
    response.end(JSON.stringify({ page, pages: 4, total: 8, orders: [page * 10, page * 10 + 1] }));
  });
  const flags = ['--env', `API_TOKEN@${server.host}`, '--set', `API=${server.url}`, '--print', 'ORDERS'];
  const ran = await rig.start(['pipeline', 'run', 'fetch.ae', '--verify-effects', ...flags], {
    env: { API_TOKEN, ...env },
  }).done;
  expect(ran).toMatchObject({ code: 0, stdout: '[10,11,20,21,30,31,40,41]\n' });
  expect(
    server.requests
      .map((line) => line.at(-1))
      .sort()
      .join(''),
  ).toBe('1123334');
  expect(JSON.parse(rig.read('output.ae.json')).trace.map(({ retries }) => retries)).toEqual([
    1,
    undefined,
    2,
    undefined,
  ]);
  expect(filesHolding(rig.base, [API_TOKEN])).toEqual([]);
});

test('the triage maps a model over records, asks again after a bad answer, and lists what it could not sort', async () => {
  const rig = withExamples();
  const model = await textModel((prompt) => {
    if (prompt.includes('misaligned')) return '```json\n{"team": "engineering", "urgent": false}\n```';
    if (prompt.includes('error 500')) return '{"team": "engineering", "urgent": true}';
    if (prompt.includes('asdf')) return 'I cannot tell.';
    return `{"team": "${prompt.includes('which was refused') ? 'billing' : 'refunds'}", "urgent": false}`;
  });
  const args = ['pipeline', 'run', 'triage.ae', '--input', 'tickets.json', '--print', 'QUEUES'];
  const { code, stdout, stderr } = await rig.start(args, { env: model.anthropic }).done;
  expect([code, JSON.parse(stdout)]).toEqual([0, { unsorted: [104], engineering: [103, 101], billing: [102] }]);
  expect(stderr).toContain(
    "1 element failed, as $0xUNSORTED lists. Element 3: The model's answer is not a JSON object",
  );
  expect(model.requests).toHaveLength(1 + 2 + 1 + 3);
  expect(model.requests.find((prompt) => prompt.includes('"refunds" in ['))).toContain('charged twice');
});
