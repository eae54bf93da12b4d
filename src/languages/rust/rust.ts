import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Language } from '../language.ts';

export const rust: Language = {
  endings: ['rs'],
  manifests: ['Cargo.{toml,lock}'],
  settings: [
    '{.cargo,rust-toolchain,rust-toolchain.toml,nextest.toml,clippy.toml,.clippy.toml,Cross.toml}',
    '/build.rs',
  ],
  // Away from a manifest, build.rs is a module like any other.
  loaders: [{ file: /(^|\/)Cargo\.toml$/, named: /^\s*build\s*=\s*["']([^"'\n]+)/gm, always: 'build.rs' }],
  habits: ['{tests,*_test,*_tests}.rs'],
  breakable: /\.rs$/,
  isProduct: () => true,
  inlineTests: async (text) => (await import('./inline.ts')).inlineTestsIn(text),
  fields: [
    { file: /\/Cargo\.toml$/, load: async () => (await import('./manifests.ts')).readCargoToml },
    { file: /\/Cargo\.lock$/, load: async () => (await import('./manifests.ts')).readCargoLock },
  ],
  loading: { readers: /^(cargo|rustc|rustfmt)$/ },
  toolchain: {
    programs: ['cargo'],
    versions: [[/^(cargo|rustc)$/]],
    variables: ['RUSTUP_TOOLCHAIN'],
    certificates: ['CARGO_HTTP_CAINFO'],
    installationOf({ prefix, folder }) {
      if (!/\/\.?cargo$/.test(prefix) || !existsSync(join(prefix, 'bin/rustup'))) return undefined;
      const { RUSTUP_HOME = join(homedir(), '.rustup') } = process.env;
      return { prefix: '/', parts: [folder, RUSTUP_HOME], env: { RUSTUP_HOME } };
    },
  },
};
