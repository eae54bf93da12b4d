import { KEYRING_FOLDER } from '../../../kernel/receipts/keyring.ts';

const anywhere = (...names: string[]) => names.map((name) => `**/${name}`);

/** Paths that are protected by their name alone, each with what completes "PATH …". */
export const KINDS: [what: string, globs: string[]][] = [
  ['is the policy', ['assay.toml']],
  ['says whose receipts are trusted', [KEYRING_FOLDER]],
  ["is one of Assay's own files", ['.assay']],
  ['wires modules together', anywhere('wiring.toml')],
  ["is part of a module's contract", anywhere('module.toml')],
  [
    'configures CI',
    [
      '.{github,gitea,forgejo}/{workflows,actions,scripts}',
      '.{ci,circleci,buildkite,woodpecker,gitlab/ci}',
      '.{gitlab-ci,travis,drone,cirrus,appveyor,woodpecker}.{yml,yaml}',
      '{appveyor,azure-pipelines*,bitbucket-pipelines,cloudbuild}.{yml,yaml}',
      '{,.github/,docs/}CODEOWNERS',
      'action.{yml,yaml}',
      'Jenkinsfile',
    ],
  ],
  ['configures git', anywhere('.gitattributes', '.gitmodules', '.lfsconfig')],
  [
    "runs on a developer's machine",
    [
      '.{husky,githooks,claude,codex,gemini,opencode}',
      '{.pre-commit-config,lefthook,.lefthook}.{yml,yaml}',
      '.mcp.json',
      '.vscode/tasks.json',
      '**/.envrc',
    ],
  ],
  [
    'is a dependency manifest',
    anywhere(
      '{package,package-lock,npm-shrinkwrap,deno,composer}.json',
      '{yarn,bun,deno,uv,poetry,pdm,pixi,Pipfile,Cargo,Gemfile,composer}.lock',
      '{pnpm-lock.yaml,pnpm-workspace.yaml,bun.lockb,.pnpmfile.cjs,.pnp.*,.npmrc,.yarnrc,.yarnrc.yml}',
      '{pyproject.toml,setup.cfg,Pipfile,uv.toml,pip.conf,pylock*.toml}',
      '{*requirements*,constraints*}.{txt,in}',
      'requirements/*.{txt,in}',
      'go.{mod,sum,work,work.sum}',
      '{Cargo.toml,Gemfile,pom.xml,build.gradle,build.gradle.kts}',
    ),
  ],
  [
    'is an installed dependency',
    [...anywhere('{node_modules,site-packages,*.dist-info,*.egg-info,.yarn}'), 'vendor/modules.txt'],
  ],
  [
    'configures the tests',
    [
      ...anywhere(
        '{vitest,vite,jest,babel}.{config,workspace,projects}.*',
        'vitest.*.config.*',
        '{.mocharc,.mocharc.*,mocha.opts,.babelrc,.babelrc.*,.swcrc,.taprc,.c8rc*,.nycrc*,node.config.json,bunfig.toml}',
        '{tsconfig,jsconfig}{,.*}.json',
        '{pytest.ini,.pytest.ini,pytest.toml,.pytest.toml,tox.ini,noxfile.py,.coveragerc,pyvenv.cfg}',
      ),
      '.env{,.local,.test,.test.local}',
      '.{nvmrc,node-version,python-version,tool-versions}',
    ],
  ],
  [
    'is loaded whenever the tests run',
    [
      ...anywhere('{conftest,sitecustomize,usercustomize}{,.py,.*.so,.so}', '*.{pth,pyc}', '__pycache__'),
      // Jest puts these in the place of packages without being asked.
      '{,src/}__mocks__',
    ],
  ],
];
