import { KEYRING_FOLDER } from '../../kernel/policy/policy.ts';
import { pathsOf } from '../../languages/languages.ts';

export const MANIFEST = 'is a dependency manifest';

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
      '.{husky,githooks,agents,claude,codex,gemini,opencode}',
      '{.pre-commit-config,lefthook,.lefthook}.{yml,yaml}',
      '.mcp.json',
      '.vscode/tasks.json',
      '**/.envrc',
    ],
  ],
  ['is an installed dependency', pathsOf('installed')],
  [
    'configures the tests',
    [...pathsOf('settings'), '.env{,.local,.test,.test.local,.testing}', '{.tool-versions,mise.toml,.mise.toml}'],
  ],
  ['is loaded whenever the tests run', pathsOf('loaded')],
  // Last, since a manifest is then read by field, and that must not free what is protected for another cause.
  [MANIFEST, pathsOf('manifests')],
];
