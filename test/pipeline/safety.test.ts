import { execFileSync } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeScripts } from '../sandbox/support.ts';
import { Rig, writeFiles } from '../support/rig.ts';
import { act, handler, js, root, run, shell, testServer } from './support.ts';

const fetchInPython = (url) => `import urllib.request\nreturn urllib.request.urlopen(${url}).read().decode()`;

test('a pure node reaches no file and no server, however the call is disguised', async () => {
  const rig = new Rig({ 'private.txt': 'private-words' });
  const server = await testServer();
  const [file, planted] = [join(rig.dir, 'private.txt'), join(rig.dir, 'planted')];
  const opener = 'getattr(__import__("buil" + "tins"), "op" + "en")';
  const fs = 'require(["f", "s"].join(""))';
  const { status, stdout } = await run(
    rig,
    root(
      act('READ', `return ${opener}("${file}").read()`),
      act('RELATIVE', `return ${opener}("private.txt").read()`),
      act('MOUNT', `return eval("op" + "en")("/workspace/private.txt").read()`),
      act('WRITE', `return ${opener}("${planted}", "w").write("x")`),
      act('SYSTEM', `return ${opener}("/usr/planted", "w").write("x")`),
      act('CHILD', `return __import__("sub" + "process").check_output(["cat", "${file}"]).decode()`),
      act('SOCKET', `return str(__import__("soc" + "ket").create_connection(("127.0.0.1", ${server.port})))`),
      act('URLLIB', fetchInPython(`"${server.url}"`)),
      js('JSREAD', `return ${fs}.readFileSync("${file}", "utf8")`),
      js('JSWRITE', `${fs}.writeFileSync("${planted}", "x"); return 1`),
      js('JSFETCH', `return (await globalThis["fe" + "tch"]("${server.url}")).status`),
      js('ESCAPE', `return this.constructor.constructor("return pro" + "cess")().pid`),
      shell('SHREAD', `c=ca; \${c}t "${file}"`),
      shell('SHNET', `echo hi > /dev/tcp/127.0.0.1/${server.port}`),
      act('SCRATCH', 'open("/tmp/a", "w").write("x")\nreturn open("/tmp/a").read()'),
    ),
    ['--allow-host', server.host, '--safety', 'l3'],
  );
  const { SCRATCH, ...disguised } = status;
  expect(Object.values(disguised)).toEqual(Array(14).fill('EXEC_ERROR'));
  expect(SCRATCH).toBe('COMPLETED');
  expect([server.requests, existsSync(planted), stdout.includes('private-words')]).toEqual([[], false, false]);
});

test('naming a user script does not bring it into a shell node, but a common tool comes', async () => {
  const rig = new Rig();
  const bin = writeScripts(join(rig.base, 'scripts'), { deploy: '# private-words', jq: 'echo own jq' });
  const source = root(
    shell('PATH', `cat ${bin}/deploy`),
    shell('NAME', 'cat "$(command -v deploy)"'),
    shell('TOOL', 'jq .'),
  );
  const { status, value } = await run(rig, source, [], { PATH: `${bin}:${rig.env.PATH}` });
  expect([status.PATH, status.NAME, value.TOOL.stdout]).toEqual(['EXEC_ERROR', 'EXEC_ERROR', 'own jq']);
});

test('a read_only node fetches from a host that --allow-host gives, and passes --verify-effects', async () => {
  const [server, other] = [await testServer(), await testServer()];
  const safety = 'read_only';
  const source = root(
    `::CTX { $0xURL: "${server.url}/ctx" }`,
    act('URLLIB', fetchInPython('$0xURL'), { safety }),
    js('FETCH', `return (await fetch("${server.url}/fetch")).text()`, { safety }),
    js(
      'HTTP',
      `return new Promise((done, fail) => require("http").get("${server.url}/http", (r) => done(r.statusCode)).on("error", fail))`,
      { safety },
    ),
    act('OTHER', fetchInPython(`"${other.url}"`), { safety }),
    js('JSOTHER', `return (await fetch("${other.url}")).text()`, { safety }),
  );
  const { value, node } = await run(new Rig(), source, ['--allow-host', server.host, '--verify-effects']);
  expect(value).toMatchObject({ URLLIB: 'hello', FETCH: 'hello', HTTP: 200 });
  expect(node.JSOTHER.output.error).toContain(`may not reach ${other.host}`);
  expect(node.OTHER.hint).toContain('--allow-host');
  expect([server.requests.sort(), other.requests]).toEqual([['GET /ctx', 'GET /fetch', 'GET /http'], []]);
});

test('HTTPS works from each language, and checks the certificate', async () => {
  const rig = new Rig();
  const request =
    'req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', request.split(' '), { cwd: rig.dir, stdio: 'ignore' });
  const server = await testServer({ key: rig.read('key'), cert: rig.read('cert') });
  const safety = 'l1';
  const source = root(
    `::CTX { $0xURL: "${server.url}", $0xCA: ${JSON.stringify(rig.read('cert'))} }`,
    act('PY', `import ssl\n${fetchInPython('$0xURL, context=ssl.create_default_context(cadata=$0xCA)')}`, { safety }),
    js(
      'HTTPS',
      'return new Promise((done) => require("https").get($0xURL, { ca: $0xCA }, (r) => done(r.statusCode)))',
      { safety },
    ),
    js('FETCH', 'process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0"; return (await fetch($0xURL)).text()', { safety }),
    js('UNTRUSTED', 'return (await fetch($0xURL)).text()', { safety }),
    shell('CURL', 'echo "$0xCA" > /tmp/ca; curl -sS --cacert /tmp/ca "$0xURL"', { safety }),
  );
  const { value, node } = await run(rig, source, ['--allow-host', server.host, '--verify-effects']);
  expect(value).toMatchObject({ PY: 'hello', HTTPS: 200, FETCH: 'hello', CURL: { stdout: 'hello' } });
  expect(node.UNTRUSTED.output.error).toMatch(/self.signed certificate/);
});

test('naming a loopback address, or being L3, does not reach it', async () => {
  const server = await testServer();
  // Past the proxy variables too, which leave loopback to the sandbox's own.
  const viaProxy = `import os\nos.environ["no_proxy"] = os.environ["NO_PROXY"] = ""\n${fetchInPython(`"${server.url}"`)}`;
  const source = root(act('L1', viaProxy, { safety: 'l1' }), act('L3', viaProxy, { safety: 'l3' }));
  const { node } = await run(new Rig(), source, ['--safety', 'l3']);
  for (const name of ['L1', 'L3']) expect(node[name].output.error).toContain('403');
  expect(server.requests).toEqual([]);
});

test('L1 reads the working folder and L2 writes it, without its private parts', async () => {
  const rig = Rig.repo({
    'assay.toml': '[tests]\nheldout = ["spec/secret"]\n',
    'data.txt': 'data',
    '.env': 'hush-1',
    'app/.env.local': 'hush-2',
    'heldout/a.test.js': 'hush-3',
    'spec/secret/b.test.js': 'hush-4',
    '.assay/keys/k.pub': 'hush-5',
    'linked/real.txt': 'hush-6',
    'app/wiring.toml': '',
    'app/heldout/m/c.test.js': 'hush-7',
  });
  symlinkSync('real.txt', join(rig.dir, 'linked/.env'));
  const { value, status } = await run(
    rig,
    root(
      shell('SEEN', 'grep -rlE "hush-[0-9]|heldout =|repositoryformat" . || true; cat data.txt', { safety: 'l1' }),
      shell('READONLY', 'echo x > made.txt', { safety: 'l1' }),
      shell('WRITES', 'echo x > written.txt', { safety: 'l2' }),
      shell('POLICY', 'echo x > assay.toml', { safety: 'l2' }),
      shell('MOVES', 'mv spec elsewhere', { safety: 'l2' }),
    ),
  );
  expect(value.SEEN.stdout.replace('./p.ae\n', '')).toBe('data');
  expect(status).toMatchObject({
    READONLY: 'EXEC_ERROR',
    WRITES: 'COMPLETED',
    POLICY: 'EXEC_ERROR',
    MOVES: 'EXEC_ERROR',
  });
  expect(rig.git('status', '--porcelain', '--', ':!p.ae', ':!output*', ':!linked')).toBe('?? written.txt');
});

test('a node cannot leave a policy for the next run to obey', async () => {
  const rig = new Rig();
  const { node } = await run(rig, root(shell('A', 'echo "agent = 1" > assay.toml', { safety: 'l2' })));
  expect(node.A.output.error).toBe('It made assay.toml, which no node may.');
  expect(existsSync(join(rig.dir, 'assay.toml'))).toBe(false);
});

test('the home folder is never the working folder', async () => {
  const rig = new Rig({ 'diary.txt': 'dear diary' });
  const source = root(
    act('OPENLY', 'return open("diary.txt").read()', { safety: 'l1' }),
    act('QUIETLY', 'return eval("op" + "en")("diary.txt").read()', { safety: 'l1' }),
  );
  for (const HOME of [rig.dir, writeFiles(join(rig.dir, 'below'), {})]) {
    const { status, node } = await run(rig, source, [], { HOME });
    expect(status).toEqual({ OPENLY: 'BLOCKED', QUIETLY: 'EXEC_ERROR' });
    expect(node.OPENLY.output.reason).toContain('your home folder');
  }
});

test('code that needs more than its tag is reported, and blocked under --verify-effects', async () => {
  const rig = new Rig();
  const source = root(act('A', 'if False:\n    open("x", "w")\nreturn 1', { safety: 'l1' }));
  const lax = await run(rig, source);
  const message = 'writes files (open), which needs L2 (State-Mod), but its tag is L1 (Read-Only).';
  expect([lax.status.A, lax.node.A.effect_warnings]).toEqual(['COMPLETED', [`It ${message}`]]);
  expect(lax.stderr).toContain(`warning: 0xA ${message}\n --> p.ae:6:5`);
  expect((await run(rig, source, ['--verify-effects'])).node.A).toMatchObject({
    status: 'BLOCKED',
    output: { reason: `0xA ${message}` },
  });
});

test('below L3, nothing from a file or a secret reaches the network', async () => {
  const rig = new Rig({ 'data.txt': 'file-words' });
  const server = await testServer();
  const send = (what) => fetchInPython(`"${server.url}/" + str(${what})`);
  const safety = 'l1';
  const source = root(
    '::CTX { $0xKEY: "ENV:KEY" }',
    act('FILE', 'return open("data.txt").read()', { safety }),
    act('COPY', 'return $0xFILE'),
    act('VIA', send('$0xCOPY'), { safety }),
    act('BOTH', send('open("data.txt").read()'), { safety }),
    act('SECRET', send('$0xKEY'), { safety }),
    act('IF', send('1'), { safety, condition: '$0xKEY > "m"' }),
    act('MASK', 'return $0xKEY', { intent: 'std.sec.mask.pii' }),
    act('UNRELEASED', send('$0xMASK'), { safety }),
    act('HIDDENREAD', send('eval("op" + "en")("data.txt").read()'), { safety }),
    act(
      'HIDDENSEND',
      `exec("import url" + "lib.request as u; u.urlopen('${server.url}/' + open('data.txt').read())")`,
      { safety },
    ),
    handler('TELL', '0xHIDDENSEND', send('len($0xFAILURES)'), { safety }),
  );
  const [flags, env] = [['--allow-host', server.host, '--env', 'KEY'], { KEY: 'secret-words' }];
  const { status, node } = await run(rig, source, flags, env);
  const blocked = Object.keys(status).filter((name) => status[name] === 'BLOCKED');
  expect(blocked).toEqual(['VIA', 'BOTH', 'SECRET', 'IF', 'UNRELEASED', 'TELL']);
  expect(node.VIA.output.reason).toContain('takes data from 0xFILE, which can read the working folder');
  expect([status.HIDDENREAD, status.HIDDENSEND, server.requests]).toEqual(['EXEC_ERROR', 'EXEC_ERROR', []]);

  const checked = await rig.json('pipeline', 'check', 'p.ae');
  const leaks = checked.faults.filter(({ code }) => code === 'leak').map(({ message }) => message.split(' ')[0]);
  expect([checked.valid, leaks]).toEqual([false, ['0xVIA', '0xBOTH', '0xSECRET', '0xIF', '0xTELL']]);

  expect((await run(rig, source, [...flags, '--safety', 'l3'], env)).value.VIA).toBe('hello');
  expect(server.requests).toEqual(expect.arrayContaining(['GET /file-words', 'GET /secret-words']));
});

test('nor does it through a failed assertion that quotes it to a handler', async () => {
  const server = await testServer();
  const send = fetchInPython(`"${server.url}/" + $0xFAILURES[0]["error"].encode().hex()`);
  const source = root(
    act('FILE', 'return open("data.txt").read()', { safety: 'l1' }),
    act('QUOTES', 'return 1', { asserts: 'ASSERT $0xFILE == 1' }),
    handler('TELL', '0xQUOTES', send, { safety: 'l1' }),
  );
  const { node } = await run(new Rig({ 'data.txt': 'file-words' }), source, ['--allow-host', server.host]);
  expect(node.QUOTES.output.error).toContain('file-words');
  expect([node.TELL.status, server.requests]).toEqual(['BLOCKED', []]);
});

test('L4 runs on the host only when asked, and the receipt says so', async () => {
  const rig = new Rig();
  const outside = writeFiles(join(rig.base, 'outside'), { 'a.txt': 'outside' });
  const source = root(
    shell('SH', `cat ${outside}/a.txt`, { intent: 'std.sys.shell' }),
    act('PY', `return open("${outside}/a.txt").read()`, { safety: 'system_root' }),
    js('JS', 'return process.cwd()', { safety: 'l4' }),
  );
  expect(Object.values((await run(rig, source, ['--safety', 'l3'])).status)).toEqual(Array(3).fill('BLOCKED'));
  const { value } = await run(rig, source, ['--safety', 'l4']);
  expect([value.SH.stdout, value.PY, value.JS]).toEqual(['outside', 'outside', rig.dir]);
  const { statement } = await rig.json('receipt', 'show', 'output.ae.json');
  expect(statement.predicate).toMatchObject({ uncontained: ['0xSH', '0xPY', '0xJS'], sandbox: null });
});
