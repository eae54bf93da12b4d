import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { orElse } from '../../util/errors.ts';
import { tableAt, valueAt } from '../shared/manifests/reader.ts';
import { ask, type Registries } from '../shared/registries.ts';

/** Of the user's settings, only those that say where crates come from. Tokens go to the proxy. */
export async function addRegistries(found: Registries): Promise<void> {
  if (!/\bcargo\b/.test(found.setup)) return;
  const { CARGO_HOME = join(homedir(), '.cargo') } = process.env;
  const [own, credentials] = ['config.toml', 'credentials.toml'].map((name) =>
    orElse(() => parse(readFileSync(join(CARGO_HOME, name), 'utf8'))),
  );
  const reached = (key: string, value: string) => {
    if (key === 'directory' || key === 'local-registry') return new URL(found.allowOrMount(value), 'file:///').pathname;
    return key === 'replace-with' ? value : value.replace(/https?:.*/, (address) => found.allow(address));
  };
  const settingsOf = (table: string) =>
    Object.fromEntries(
      Object.entries(tableAt(own, table)).map(([name, settings]) => {
        const kept = Object.entries(tableAt(settings)).filter(([key]) =>
          /^(replace-with|(local-)?registry|directory|index)$/.test(key),
        );
        return [name, Object.fromEntries(kept.map(([key, value]) => [key, reached(key, String(value))]))];
      }),
    );
  const source = settingsOf('source');
  const registries = settingsOf('registries');
  for (const [name, settings] of Object.entries(registries)) {
    const variable = `CARGO_REGISTRIES_${name.toUpperCase().replaceAll('-', '_')}_TOKEN`;
    const token = [
      process.env[variable],
      ...[credentials, own].map((file) => valueAt(file, 'registries', name, 'token')),
    ].find(Boolean);
    const [index] = /(?<=^sparse\+)http.*/.exec(settings.index ?? '') ?? [];
    if (!token || !index) continue;
    found.logIn(index, String(token));
    // Cargo asks such a registry for nothing unless it has a token of its own.
    Object.assign(settings, { token: 'withheld', 'credential-provider': 'cargo:token' });
  }
  found.home['.cargo/config.toml'] = stringify({ source, registries });
  if (Object.values(source).some((each) => 'replace-with' in each)) return;
  // Cargo prints its default nowhere but in its help. The index and the crates lie under that name.
  const [, usual] = /^\s+search\s.* ([\w-]+\.[a-z]+)$/m.exec(await ask(['cargo', '--list'])) ?? [];
  if (usual) found.hosts.add(`*.${usual}`);
}
