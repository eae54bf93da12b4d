// `assay module build` beside Turborepo, wireit and bare `node --test`, on the same test files.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { assay, ENV, folder, PEERS, race, repository, run, writeFiles } from '../measure.mjs';

const COUNT = 100;
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const namesOf = (count) => Array.from({ length: count }, (_, index) => `m${index}`);
const code = (name, edit = 0) => `// ${name}, edit ${edit}\nexport const add = ({ a, b }) => ({ sum: a + b });\n`;
const testOf = (name) => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { add } from '../run.js';

test('${name} adds', () => {
  assert.equal(add({ a: 1, b: 2 }).sum, 3);
});
`;

function inModules(names, filesOf) {
  const entries = names.flatMap((name) =>
    Object.entries(filesOf(name)).map(([path, text]) => [`modules/${name}/${path}`, text]),
  );
  return Object.fromEntries(entries);
}

const shared = (name) => ({ 'run.js': code(name), 'tests/add.test.js': testOf(name) });

export function assayWorkspace(count, { byCases = false, image } = {}) {
  const names = namesOf(count);
  const integers = (...keys) => ({
    type: 'object',
    properties: Object.fromEntries(keys.map((key) => [key, { type: 'integer' }])),
  });
  const judgedBy = byCases ? 'conformance = ["conformance.json"]' : 'tests = ["tests/**"]';
  const cases = json({ cases: [{ op: 'add', in: { a: 1, b: 2 }, expect: { sum: 3 } }] });
  return repository({
    'wiring.toml': names.map((name) => `[[node]]\nname = "${name}"\nmodule = "modules/${name}"\n`).join('\n'),
    ...inModules(names, (name) => ({
      ...(byCases ? { 'run.js': code(name), 'conformance.json': cases } : shared(name)),
      'module.toml': `[module]\nname = "${name}"\n[contract]\ninterface = ["interface.json"]\n${judgedBy}\ntoolchain = ["toolchain.json"]\n[prose]\nfiles = ["behavior.md"]\n[impl]\nfiles = ["run.js"]\n`,
      'behavior.md': `${name} adds two numbers.\n`,
      'interface.json': json({ name, operations: { add: { in: integers('a', 'b'), out: integers('sum') } } }),
      'toolchain.json': json({ image, test: ['node', '--test', 'tests/'] }),
    })),
  });
}

const TEST = 'node --test tests/add.test.js';

function turboWorkspace() {
  const names = namesOf(COUNT);
  const dir = repository({
    '.gitignore': 'node_modules\n.turbo\n',
    'package.json': json({ name: 'root', private: true, packageManager: 'npm@11.0.0', workspaces: ['modules/*'] }),
    'turbo.json': json({ tasks: { test: {} } }),
    ...inModules(names, (name) => ({
      ...shared(name),
      'package.json': json({ name, version: '1.0.0', scripts: { test: TEST } }),
    })),
  });
  run(['sh', '-c', 'npm install --offline --no-audit && git add -A && git commit -q -m Lock'], dir);
  return dir;
}

function wireitWorkspace() {
  const names = namesOf(COUNT);
  const script = (test) => ({ scripts: { test: 'wireit' }, wireit: { test } });
  return repository({
    'package.json': json(script({ dependencies: names.map((name) => `./modules/${name}:test`) })),
    ...inModules(names, (name) => ({
      ...shared(name),
      'package.json': json(script({ command: TEST, files: ['run.js', 'tests/**'], output: [] })),
    })),
  });
}

/** Each contender, in three states. A cold Assay has a new log and store, and keeps its key. */
function contender(cwd, command, env) {
  let edits = 0;
  const same = () => ({ command, cwd, env });
  return {
    same,
    cold() {
      rmSync(join(cwd, '.git/assay'), { recursive: true, force: true });
      return same();
    },
    changed() {
      writeFiles(cwd, { 'modules/m7/run.js': code('m7', ++edits) });
      return same();
    },
  };
}

const inState = (state, all) => Object.fromEntries(Object.entries(all).map(([name, one]) => [name, one[state]]));
const building = (dir) => contender(dir, assay('module', 'build'));

/** Podman has a store of its own, without the image, and Docker has no server. Both still have to say so. */
async function besideNoImage() {
  const store = folder();
  const settings = `[storage]\ndriver = "vfs"\ngraphroot = "${store}/images"\nrunroot = "${store}/run"\n`;
  writeFiles(store, { 'storage.conf': settings });
  const env = { CONTAINERS_STORAGE_CONF: join(store, 'storage.conf'), DOCKER_HOST: `unix://${store}/none.sock` };
  const [ours, theirs] = ['node:22-slim', undefined].map((image) => {
    const cwd = assayWorkspace(10, { byCases: true, image });
    run(assay('module', 'build'), cwd, env);
    return contender(cwd, assay('module', 'build'), env).same;
  });
  return {
    work: '10 modules that name an image, nothing changed',
    peer: 'with no image',
    ...(await race({ ours, theirs }, 21)),
  };
}

export default async function* ({ large }) {
  const ours = assayWorkspace(COUNT);
  const peers = {
    Turborepo: contender(turboWorkspace(), [join(PEERS, '.bin/turbo'), 'run', 'test', '--concurrency=2'], {
      TURBO_TELEMETRY_DISABLED: '1',
      TURBO_NO_UPDATE_NOTIFIER: '1',
      npm_config_update_notifier: 'false',
    }),
    wireit: contender(wireitWorkspace(), ['npm', 'test'], {
      PATH: `${join(PEERS, '.bin')}:${ENV.PATH}`,
      WIREIT_PARALLEL: '2',
      npm_config_update_notifier: 'false',
    }),
  };
  const all = { assay: building(ours), ...peers };
  const xargs = contender(ours, ['sh', '-c', 'ls modules/*/tests/*.js | xargs -P2 -n1 node --test']);
  const node = contender(folder(), [process.execPath, '-e', '']);
  const rows = (work, { assay: mine, ...others }, targets) =>
    Object.entries(others).map(([peer, theirs]) => ({
      work: `${COUNT} modules, ${work}`,
      ours: mine,
      peer,
      theirs,
      atMost: targets[peer],
    }));

  const XARGS = '`xargs -P2 node --test`';
  yield* rows('cold', await race(inState('cold', { [XARGS]: xargs, ...all }), 1), { wireit: 1 });
  yield* rows('nothing changed', await race(inState('same', { ...all, 'a bare Node start': node }), 21), {
    Turborepo: 0.75,
  });
  yield* rows('one changed', await race(inState('changed', all), 7), { Turborepo: 0.5 });
  yield besideNoImage();
  if (!large) return;

  // Judged by cases, since a thousand suites with their tripwires would take minutes.
  const sizes = {
    small: building(assayWorkspace(COUNT, { byCases: true })),
    big: building(assayWorkspace(COUNT * 10, { byCases: true })),
  };
  for (const [state, work, rounds] of [
    ['cold', 'cold', 1],
    ['same', 'nothing changed', 5],
    ['changed', 'one changed', 3],
  ]) {
    const { small, big } = await race(inState(state, sizes), rounds);
    yield {
      work: `1,000 modules judged by cases, ${work}`,
      ours: big,
      peer: `${COUNT} of them`,
      theirs: small,
      atMost: 10,
      mbAtMost: 200,
    };
  }
}
