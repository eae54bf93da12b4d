import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Language } from '../language.ts';

export const rust = {
  endings: ['rs'],
  manifests: ['Cargo.{toml,lock}'],
  settings: [
    '{.cargo,rust-toolchain,rust-toolchain.toml,nextest.toml,clippy.toml,.clippy.toml,Cross.toml}',
    '/build.rs',
  ],
  // Away from a manifest, build.rs is a module like any other.
  loaders: [{ file: /(^|\/)Cargo\.toml$/, named: /^\s*build\s*=\s*["']([^"'\n]+)/gm, always: 'build.rs' }],
  habits: ['{tests,*_test,*_tests}.rs'],
  marker: 'Cargo.toml',
  detect: async (files) => (await import('./init.ts')).planRust(files),
  actions: [[/^actions-rs\/cargo@/, ({ command = '', args = '' }) => `cargo ${command} ${args}`]],
  linters: /^cargo( \+\S+)? (clippy|fmt)\b/,
  checkOnly: [[/^cargo( \+\S+)? fmt(?!.*--check)/, '$& --check']],
  breakable: /^(?!(.*\/)?(benches|examples|fuzz)\/).*\.rs$/,
  // Cargo finds only the files right inside tests/ by itself.
  namedByBuild: /(^|\/)src\/|^(?!(.*\/)?tests\/[^/]+$)/,
  withTestsOf: async (...forms) => (await import('./inline.ts')).withTestsOf(...forms),
  isProduct: () => true,
  inlineTests: async (text) => (await import('./inline.ts')).inlineTestsIn(text),
  fields: [
    { file: /\/Cargo\.toml$/, load: async () => (await import('./manifests.ts')).readCargoToml },
    { file: /\/Cargo\.lock$/, load: async () => (await import('./manifests.ts')).readCargoLock },
  ],
  loading: { readers: /^(cargo|rustc|rustfmt)$/ },
  symbolLink: /^(\w+@)?`?(?![A-Z_]+$)\w+(\(\)|!)?`?$|(^|\/)(struct|enum|trait|fn|macro|type|constant)\.\w+\.html$/,
  toolchain: {
    image: {
      packages: ['libssl-dev'],
      lines: [
        'COPY --from=rust:1 /usr/local/rustup /usr/local/rustup',
        'COPY --from=rust:1 /usr/local/cargo/bin /usr/local/cargo/bin',
        'ENV RUSTUP_HOME=/usr/local/rustup PATH=/usr/local/cargo/bin:$PATH',
        'RUN rustup component add clippy rustfmt',
      ],
    },
    programs: ['cargo'],
    versions: [[/^(cargo|rustc)$/]],
    variables: ['RUSTUP_TOOLCHAIN'],
    certificates: ['CARGO_HTTP_CAINFO'],
    registries: async (found) => (await import('./registries.ts')).addRegistries(found),
    setup: { fetches: /^\s*(mkdir -p|(CARGO_HOME=\S+ )?cargo (fetch|vendor))\b/ },
    builds: [
      {
        runner: 'cargo',
        outputs: ['**/target'],
        buildsOnly: [/\bcargo( \+\S+)? test\b/g, '$& --no-run'],
        // A module may not have both files, and cargo looks only at the one that it knows.
        misses: ({ path, kind }, has) =>
          kind === 'added' &&
          path.endsWith('.rs') &&
          has(path.replace(/(\/mod)?\.rs$/, (_, mod) => (mod ? '.rs' : '/mod.rs'))),
      },
    ],
    installationOf({ prefix, folder }) {
      if (!/\/\.?cargo$/.test(prefix) || !existsSync(join(prefix, 'bin/rustup'))) return undefined;
      const { RUSTUP_HOME = join(homedir(), '.rustup') } = process.env;
      // It cannot write there, so a component that rust-toolchain.toml lists and no test needs would stop every command.
      return { prefix: '/', parts: [folder, RUSTUP_HOME], env: { RUSTUP_HOME, RUSTUP_AUTO_INSTALL: '0' } };
    },
  },
  runners: {
    cargo: {
      files: /\.rs$/,
      tool: 'cargo',
      shim: true,
      isForChecksOnly: true,
      read: async (...report) => (await import('./report.ts')).readCargoOutput(...report),
      sources: /^(?!vendor\/).*\.rs$/,
    },
  },
  failures: { cause: /^error(\[E\d+\])?: |^assertion /, noise: /^note: run with `RUST_BACKTRACE/ },
  syntax: {
    title: 'Rust',
    grammars: { '.rs': 'rust' },
    outline: async () => (await import('./outline.ts')).outlineRust,
    assertions: async () => (await import('./alter.ts')).readRust,
    mutation: async () => (await import('./mutants.ts')).rules,
    skips: /#\[.*\bignore\b/,
  },
} satisfies Language;
