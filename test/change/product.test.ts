import { expect, test } from 'vitest';
import { check, inspector } from './support.ts';

async function expectProtected(base, policy, guarded, free) {
  const edits = Object.fromEntries([...guarded, ...free].map((path) => [path, `// now ${path}\n`]));
  const { reasons } = await (await inspector())(base, edits, { policy });
  expect(reasons.protectedPaths.map(({ where }) => where.file).sort()).toEqual(guarded.toSorted());
}

test('what linters, formatters and compilers are given is free, and what they load is not', () =>
  expectProtected(
    {},
    check(`prettier -c src test && npx prettier -c lib/a.js && eslint -c rules/strict.json b.js && tsc -p core
node -c c.js; cp -r ui dist; mkdir -p out; rm -f d.js; python3 -m mypy -p shop; bandit -r shop; gcc -c e.c
coverage run --source shop -m pytest -m slow -p plugin; mocha -r hooks -R src/dots.js; npm run server; other -c web
$PYTHON -X dev -m harness; $PYTEST -p extra`),
    ['rules/strict.json', 'plugin.py', 'hooks/index.js', 'src/dots.js', 'pytest.py', 'harness.py', 'extra.py'],
    [
      ...['src/index.js', 'lib/a.js', 'b.js', 'core/index.ts', 'c.js', 'ui/index.js', 'out/index.js', 'd.js', 'e.c'],
      ...['shop/__init__.py', 'slow.py', 'server.js', 'web/index.js'],
    ],
  ));

test('the product is free where a check or a build starts it, and a script that checks it is not', () =>
  expectProtected(
    {
      'package.json': JSON.stringify({ bin: { cart: 'bin/cart.js' } }),
      'pyproject.toml': '[project]\nname = "my-shop"\nlicense = { file = "LICENSE" }\n',
    },
    `${check('node bin/cart.js -v && node bin/compare.js && python3 -m my_shop && node src/check.js && go run ./cmd/cart && go run ./cmd/gen')}[setup]\nbuild = "tsx src/cli.ts docs"`,
    ['bin/compare.js', 'src/check.js', 'cmd/gen/main.go'],
    ['bin/cart.js', 'my_shop/__main__.py', 'my_shop/__init__.py', 'src/cli.ts', 'cmd/cart/main.go', 'LICENSE'],
  ));

test("the product is free where settings or setup's inputs name it", () =>
  expectProtected(
    {
      'package.json': JSON.stringify({ main: 'cart.js' }),
      'vitest.config.js':
        "import './cart.js';\nexport default { test: { setupFiles: './boot.js', include: ['src/a.js'] } };",
      'boot.js': "import './shop/config/db.js';\nimport './scripts/seed.js';",
      'conftest.py': 'runner = shop.cli\n',
    },
    `${check('vitest')}[setup]\nrun = "make"\ninputs = ["src", "shop", "patches", "install.js"]`,
    ['boot.js', 'scripts/seed.js', 'patches/a.patch', 'install.js'],
    ['cart.js', 'src/a.js', 'src/data.json', 'shop/config/db.js', 'shop/cli.py'],
  ));
