import { expect, test } from 'vitest';
import { check, inspector } from './support.ts';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const setup = (run, ...inputs) => `${check('npm test')}[setup]\nrun = "${run}"\ninputs = ${JSON.stringify(inputs)}\n`;
const INSTALLS = setup('install', '**/*.{json,lock,yaml,toml,txt,cfg,mod,sum}');

/** Gives, for some edits of `base`, what the reasons say is left for a person. */
async function leftOf(base, usual = INSTALLS) {
  const inspect = await inspector();
  return async (edits, policy = usual) => {
    const { reasons } = await inspect(base, edits, { policy });
    return reasons.protectedPaths
      .map(({ message }) => /to approve: (.*?)\.( |$)/.exec(message)?.[1] ?? message)
      .join('; ');
  };
}

/** The same for one file, in which pairs of texts are replaced. */
async function replacing(file, text, others = {}) {
  const left = await leftOf({ [file]: text, ...others });
  return (pairs, policy) =>
    left({ [file]: Object.entries(pairs).reduce((all, [from, to]) => all.replaceAll(from, to), text) }, policy);
}

const PACKAGE = {
  name: 'cart',
  version: '1.0.0',
  scripts: { test: 'runit -r hooks/register' },
  dependencies: { money: '^1.0.0', chai: '^4.0.0', runit: '1.0.0', hooks: '1.0.0' },
  devDependencies: { mocha: '^10.0.0' },
};
const changed = (fields, dependencies = {}) => ({
  'package.json': json({ ...PACKAGE, ...fields, dependencies: { ...PACKAGE.dependencies, ...dependencies } }),
});

test('reads package.json by field', async () => {
  const left = await leftOf(changed({}));
  expect(await left(changed({ version: '2.0.0', description: 'A cart.', files: ['src'] }, { money: '^2.1.0' }))).toBe(
    '',
  );
  expect(await left(changed({}, { money: undefined }))).toBe('');
  expect(await left(changed({}, { chai: '^5.0.0', runit: '2.0.0', hooks: undefined, more: '1.0.0' }))).toBe(
    'dependencies.chai, dependencies.runit, dependencies.hooks, dependencies.more',
  );
  for (const money of ['npm:other@1', 'file:x', 'a/b', 'https://example.invalid/a.tgz', '1.tgz', 'latest'])
    expect(await left(changed({}, { money }))).toBe('dependencies.money');
  expect(await left(changed({ devDependencies: {}, type: 'module', imports: {}, overrides: { a: '1' }, odd: 1 }))).toBe(
    'devDependencies.mocha, type, imports, overrides.a, odd',
  );
  for (const dependencies of [null, ['more']])
    expect(await left({ 'package.json': json({ ...PACKAGE, dependencies }) })).toBe('dependencies');
  for (const policy of [check('npm test'), setup('npm ci', 'other.json')])
    expect(await left(changed({}, { money: '^2.0.0' }), policy)).toBe('dependencies.money');
  expect(await left(changed({ version: '2.0.0' }), `${INSTALLS}[gates]\nprotected = ["*.json"]`)).toContain(
    '[gates] protected',
  );

  const saved = `\uFEFF${JSON.stringify(Object.fromEntries(Object.entries(PACKAGE).reverse()), null, '\t')}`;
  expect(await left({ 'package.json': saved.replaceAll('\n', '\r\n') })).toBe('');
  expect(await left({ 'package.json': json(PACKAGE).replace('{', '{"scripts":{},') })).toContain('scripts twice');
});

test('shows only the lines that need a person, and frees no installed manifest', async () => {
  const inspect = await inspector();
  const { all } = await inspect(changed({}), changed({ version: '2.0.0', scripts: { test: 'true' } }));
  expect(all.map(({ detail }) => detail)).toEqual(['-5: "test": "runit -r hooks/register"\n+5: "test": "true"']);
  const at = (main) => ({ 'node_modules/a/package.json': json({ main }) });
  expect((await inspect(at('a.js'), at('b.js'))).all[0].message).toContain('installed dependency');
});

test("entry points may change, unless they lead a test's import elsewhere", async () => {
  const files = { 'index.js': '', 'src/cart.js': '', 'src/stub.js': '' };
  const direct = await leftOf({ ...changed({}), ...files, 'test/a.js': "require('../src/cart.js')" });
  expect(await direct(changed({ main: 'src/cart.js', exports: './src/cart.js', types: 'a.d.ts' }))).toBe('');
  expect(await direct(changed({ exports: './test/fake.js' }))).toBe('exports');
  expect(await direct(changed({ exports: { test: './src/stub.js', default: './index.js' } }))).toBe('exports');

  const byFolder = await leftOf({ ...changed({}), ...files, 'test/a.js': "require('..')" });
  expect(await byFolder(changed({ main: './index.js' }))).toBe('');
  expect(await byFolder(changed({ main: 'src/stub.js' }))).toBe('main');

  const exports = { './*': './src/*.js' };
  const byName = await leftOf({ ...changed({ exports }), ...files, 'test/a.js': "import 'cart/cart'" });
  expect(await byName(changed({ exports: { ...exports, '.': './index.js' } }))).toBe('');
  expect(await byName(changed({ exports: { ...exports, './cart': './src/stub.js' } }))).toBe('exports');
});

const address = (name, version) => `https://registry.invalid/${name}/-/${name}-${version}.tgz`;
const LOCKS = {
  'package-lock.json': (all) =>
    json({
      packages: Object.fromEntries(
        all.map(([name, version, need]) => [
          `node_modules/${name}`,
          {
            version,
            resolved: address(name, version),
            integrity: `hash-${name}`,
            dependencies: need && { [need]: '^1' },
          },
        ]),
      ),
    }),
  'pnpm-lock.yaml': (all) =>
    `lockfileVersion: '9.0'\nimporters:\n  .: {}\npackages:\n${all.map(([name, version]) => `  ${name}@${version}:\n    resolution: {integrity: hash-${name}}\n`).join('')}snapshots:\n${all.map(([name, version, need]) => `  ${name}@${version}: ${need ? `{dependencies: {${need}: 1.0.0}}` : '{}'}\n`).join('')}`,
  'yarn.lock': (all) =>
    `# yarn lockfile v1\n${all.map(([name, version, need]) => `\n"${name}@^${version}", ${name}@*:\n  version "${version}"\n  resolved "${address(name, version)}#ab"\n  integrity hash-${name}\n${need ? `  dependencies:\n    ${need} "^1"\n` : ''}`).join('')}`,
  'berry/yarn.lock': (all) =>
    `__metadata:\n  version: 8\n${all.map(([name, version, need]) => `"${name}@npm:^${version}":\n  version: ${version}\n  resolution: "${name}@npm:${version}"\n  checksum: hash-${name}\n${need ? `  dependencies:\n    ${need}: "npm:^1"\n` : ''}`).join('')}`,
  'uv.lock': (all) =>
    all
      .map(
        ([name, version, need]) =>
          `[[package]]\nname = "${name}"\nversion = "${version}"\nsource = { registry = "https://registry.invalid" }\ndependencies = [${need ? `{ name = "${need}" }` : ''}]\nsdist = { url = "${address(name, version)}", hash = "hash-${name}" }\n`,
      )
      .join('\n'),
  'poetry.lock': (all) =>
    all
      .map(
        ([name, version, need]) =>
          `[[package]]\nname = "${name}"\nversion = "${version}"\nfiles = [{ file = "${name}-${version}.tar.gz", hash = "hash-${name}" }]\n${need ? `[package.dependencies]\n${need} = "*"\n` : ''}`,
      )
      .join('\n'),
  'Cargo.lock': (all) =>
    all
      .map(
        ([name, version, need]) =>
          `[[package]]\nname = "${name}"\nversion = "${version}"\nsource = "registry+https://registry.invalid"\nchecksum = "hash-${name}"\ndependencies = [${need ? `"${need}"` : ''}]\n`,
      )
      .join('\n'),
};

test.each(Object.entries(LOCKS))('%s may take in what a new version pulls in, and no more', async (file, write) => {
  const [money, mocha, helper] = [
    ['money', '1.0.0'],
    ['mocha', '1.0.0', 'helper'],
    ['helper', '1.0.0'],
  ];
  const old = write([money, mocha, helper]);
  const left = await leftOf({
    ...changed({}),
    'pyproject.toml': '[project]\ndependencies = ["money"]\n[dependency-groups]\ndev = ["mocha"]\n',
    'Cargo.toml': '[dependencies]\nmoney = "1"\n[dev-dependencies]\nmocha = "1"\n',
    [file]: old,
  });
  const bumped = write([['cents', '1.0.0'], ['money', '2.0.0', 'cents'], mocha, helper]);
  expect(await left({ [file]: bumped })).toBe('');
  expect(await left({ [file]: write([mocha, helper]) })).toBe('');
  expect(await left({ [file]: bumped }, check('true'))).toContain('money');
  expect(await left({ [file]: write([money, ['mocha', '2.0.0', 'helper'], helper]) })).toBe('mocha');
  expect(await left({ [file]: write([money, mocha, ['helper', '2.0.0']]) })).toBe('helper');
  expect(await left({ [file]: write([['money', '1.0.0', 'cents'], mocha, helper, ['cents', '1.0.0']]) })).toBe('money');
  expect(await left({ [file]: write([money, mocha, helper, ['stray', '1.0.0']]) })).toBe('stray');
  expect(await left({ [file]: old.replace('hash-money', 'hash-other') })).toBe('money');
  const elsewhere = bumped.replace(
    /registry\.invalid|hash-cents(?=\})|(?<=resolution: "cents@)npm|(?<=file = ")cents/,
    (found) => (found === 'hash-cents' ? 'a, tarball: b' : 'other.invalid'),
  );
  expect(await left({ [file]: elsewhere })).toBe('cents');
});

test("reads Python's manifests by field", async () => {
  const project = await replacing(
    'pyproject.toml',
    '[project]\ndescription = "Old"\ndependencies = [\n  "Money>=1",\n  "pytest>=7",\n  "old==1; python_version<\'3\'",\n]\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  );
  expect(await project({ Old: 'New', 'Money>=1': 'money >= 2' })).toBe('');
  expect(await project({ 'Money>=1': 'money>=2' }, setup("pip install -e '.[test]'", 'pyproject.toml'))).toBe('');
  expect(await project({ 'Money>=1': 'money>=2' }, setup("pip install 'money>=1'", 'pyproject.toml'))).toContain(
    'money',
  );
  expect(await project({ 'Money>=1': 'money @ https://example.invalid/a.zip' })).toContain('addresses');
  expect(await project({ '>=7': '>=8', '==1': '==2', '-q': '-x' })).toBe(
    'project.dependencies.pytest, project.dependencies.old, tool.pytest.ini_options.addopts',
  );

  const script = await replacing('setup.py', "VERSION = '1.0'\nsetup(version=VERSION)\n");
  expect([await script({ '1.0': '1.1' }), await script({ "'1.0'": "'1.0'; exit()" })]).toEqual([
    '',
    expect.stringContaining('it is code'),
  ]);
  const config = await replacing('setup.cfg', '[metadata]\nauthor = A\n[options]\ninstall_requires =\n  money>=1\n');
  expect(await config({ '= A': '= B', '>=1': '>=2' })).toBe('');
  expect(await config({ '>=1': '>=1\n  more\n[tool:pytest]\naddopts = -x' })).toBe(
    'options.install_requires.more, tool:pytest.addopts',
  );

  const list = await replacing('requirements.txt', '# Pinned\nmoney==1 \\\n  --hash=sha256:aa\npytest==7\n');
  expect(await list({ '==1': '==2', aa: 'bb', Pinned: 'Ours', '\n': '\r\n' })).toBe('');
  expect(await list({ aa: 'bb', '==7': '==8' })).toBe('money, pytest');
  expect(await list({ Pinned: 'Pinned\f-i https://example.invalid' })).toBe('options and addresses');
  expect(await (await replacing('requirements-dev.txt', 'money==1\n'))({ 1: '2' })).toBe('money');
});

test("reads Go's and Rust's manifests by field", async () => {
  const mod = await replacing(
    'go.mod',
    'module m\n\ngo 1.21\n\nrequire (\n\tx.invalid/money v1.0.0\n\tx.invalid/is v1.0.0\n)\n',
    {
      'a.go': 'import "x.invalid/money"',
      'a_test.go': 'import "x.invalid/is"',
    },
  );
  const more = '\tx.invalid/cents v1.0.0 // indirect\n)';
  expect(await mod({ 'money v1.0.0': 'money v1.1.0', ')': more })).toBe('');
  expect(await mod({ ')': more })).toBe('require x.invalid/cents');
  expect(await mod({ 'is v1.0.0': 'is v1.1.0', 1.21: '1.22', ')': ')\nreplace a => ./b' })).toBe(
    'go, require x.invalid/is, replace',
  );
  const sum = await replacing('go.sum', 'x.invalid/money v1.0.0 h1:aa\n');
  expect(await sum({ 'v1.0.0 h1:aa': 'v1.1.0 h1:bb' })).toBe('');
  expect(await sum({ aa: 'bb' })).toBe('x.invalid/money v1.0.0');

  const cargo = await replacing(
    'Cargo.toml',
    '[package]\ndescription = "Old"\n[dependencies]\nmoney = "1"\n[dev-dependencies]\nis = "3"\n',
  );
  expect(await cargo({ Old: 'New', '"1"': '{ version = "2" }' })).toBe('');
  expect(await cargo({ '"1"': '{ version = "1", path = "x" }', '"3"': '"4"' })).toBe(
    'dependencies.money, dev-dependencies.is',
  );
});

const GEMSPEC = `Gem::Specification.new do |spec|
  spec.name = "cart"
  spec.version = "1.0.0"
  spec.summary = 'A cart.' # Short.
  spec.description = <<~TEXT
    It holds things.
  TEXT
  spec.homepage = "https://cart.test"
  spec.metadata["homepage_uri"] = spec.homepage
  spec.files = ["README.md",
    "lib/cart.rb"] + Dir["data/*"]
  spec.require_paths = ["lib"]
  spec.add_dependency "money", "~> 6.0"
end
`;

test("lets a gemspec's literal metadata change, and none of its code", async () => {
  const lock = 'PATH\n  remote: .\n  specs:\n    cart (1.0.0)\n\nGEM\n  specs:\n    money (6.0.0)\n';
  const left = await replacing('cart.gemspec', GEMSPEC);
  const added = (line) => ({ '  spec.require_paths': `  ${line}\n  spec.require_paths` });
  expect(
    await left({
      '1.0.0': '1.1.0',
      'A cart.': 'Cart #1.',
      'It holds things.': 'It holds\n    "things".',
      'cart.test': 'carts.test',
      '"lib/cart.rb"': '"lib/cart.rb", "lib/more.rb",',
      ...added('spec.authors = %w[Ann Bo]\n  spec.metadata = { "changelog_uri" => "https://cart.test/new" }'),
    }),
  ).toBe('');
  for (const edit of [
    { '"cart"': '"minitest"' },
    { '["lib"]': '["lib", "mine"]' },
    { '6.0': '7.0' },
    { '1.0.0': '1.0.#{exit}' },
    { 'It holds': '#{exit}' },
    { 'It holds things.': 'TEXT\n  exit\n  <<~TEXT' },
    { ' # Short.': '; exit' },
    { ' # Short.': ' if exit' },
    { ' # Short.': '\n    .then { exit }' },
    { '"README.md"': '`ls`' },
    { '+ Dir["data/*"]': '%w(exit)' },
    added('spec.extensions = ["mine.rb"]'),
    added('spec.metadata["default_lint_roller_plugin"] = "Mine"'),
  ])
    expect(await left(edit), JSON.stringify(edit)).toContain('more than its literal metadata');

  const reading = await replacing('cart.gemspec', GEMSPEC.replace('["lib"]', 'spec.files.grep(/lib/)'));
  expect(await reading({ '1.0.0': '1.1.0' })).toBe('');
  expect(await reading({ 'README.md': 'mine/lib' })).toContain('more than its literal metadata');

  const locked = await replacing('Gemfile.lock', lock);
  expect(await locked({ '1.0.0': '1.1.0' })).toBe('');
  expect(await locked({ '6.0.0': '6.1.0' })).toContain("more than the project's own version");
});
