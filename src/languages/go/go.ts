import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Language } from '../language.ts';

const PARTS = 'bin lib pkg src VERSION go.env'.split(' ');

export const go = {
  endings: ['go'],
  manifests: ['go.{mod,sum,work,work.sum}'],
  fields: [
    { file: /\/go\.mod$/, load: async () => (await import('./manifests.ts')).readGoMod },
    { file: /\/go\.sum$/, load: async () => (await import('./manifests.ts')).readGoSum },
  ],
  tests: ['*_test.go'],
  rank: 3,
  marker: 'go.mod',
  detect: async (files) => (await import('./init.ts')).planGo(files),
  linters: /^(go vet|go fmt|gofmt|gofumpt|goimports|golangci-lint run|staticcheck)( |$)/,
  // These exit 0 whatever they find.
  checkOnly: [
    [/^go fmt.*/, 'gofmt'],
    [
      /^(gofmt|gofumpt|goimports)( -s)?.*/,
      `f=$($1$2 -l $(go list -f '{{.Dir}}/*.go' ./...)) && echo $f && test -z "$f"`,
    ],
  ],
  actions: [
    [/\/golangci-lint-action@/, ({ args = '' }) => `golangci-lint run ${args}`],
    [/\/staticcheck-action@/, () => 'staticcheck ./...'],
  ],
  compilesTogether: true,
  breakable: /\.go$/,
  installed: ['/vendor/modules.txt'],
  isInstalled: (path, { before }) => before.has(`${/^(.*?\/)??vendor\//.exec(path)?.[0]}modules.txt`),
  loading: {
    wrappers: /^go run$/,
    readers: /^(gofmt|gofumpt|goimports|golangci-lint|staticcheck)$/,
    endings: ['/main.go'],
  },
  toolchain: {
    image: { lines: ['COPY --from=golang:1 /usr/local/go /usr/local/go', 'ENV PATH=/usr/local/go/bin:$PATH'] },
    programs: ['go'],
    versions: [[/^go$/]],
    variables: ['GOROOT'],
    buildCache: { tool: 'go', variable: 'GOCACHE', fill: 'go test -exec=true ./...' },
    installationOf: ({ prefix }) => (existsSync(join(prefix, 'pkg/tool')) ? { prefix, parts: PARTS } : undefined),
    registries: async (found) => (await import('./registries.ts')).addRegistries(found),
    setup: { fetches: /^\s*go mod download\b/ },
  },
  runners: {
    go: {
      files: /_test\.go$/,
      tool: 'go',
      shim: true,
      read: async (...report) => (await import('./report.ts')).readGoEvents(...report),
      sources: /(^|\/)go\.mod$|_test\.go$/,
      launch: (command, words) => (words.includes('go') && words.includes('test') ? command : undefined),
    },
  },
  failures: { cause: /^panic:|^\S+\.go:\d+/ },
  underTest: /\btesting\.Testing\(\)|\bflag\.Lookup\("test\./,
  syntax: {
    title: 'Go',
    grammars: { '.go': 'go' },
    outline: async () => (await import('./outline.ts')).outlineGo,
    assertions: async () => (await import('./alter.ts')).readGo,
    mutation: async () => (await import('./mutants.ts')).rules,
    shapes: async () => (await import('./shapes.ts')).shapes,
    skips: /\.(skip(f|Now)|Skip(f|Now)?)\b/,
  },
} satisfies Language;
