// Which image a name stands for. A build asks this even when it has nothing to do.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { digestOf } from '../../kernel/digest.ts';
import type { Memo } from '../../kernel/memo.ts';
import { ignoring, orElse } from '../../util/errors.ts';
import { parseJson } from '../../util/json.ts';
import { type EngineName, installedEngines } from '../choice.ts';
import { stampOf } from '../tools.ts';

const PODMAN_VARIABLES = /^(_?CONTAINERS?_|PODMAN_|STORAGE_|XDG_(CONFIG|DATA)_HOME$|HOME$)/;

export interface FoundImage {
  engine: EngineName;
  id: string;
}

/** From the first engine that has it. Nothing is pulled. */
export async function findImage(image: string, memo: Memo): Promise<FoundImage | undefined> {
  for (const engine of installedEngines()) {
    const id = await (engine === 'podman' ? recallId(image, memo) : askId(engine, image)).catch(ignoring('no-sandbox'));
    if (id) return { engine, id };
  }
  return undefined;
}

async function askId(engine: EngineName, image: string): Promise<string | undefined> {
  return (await (await import('./engine.ts')).inspectImage(engine, image))?.id;
}

/** Podman lists its images in one file, so its answer stands until that changes. Docker's are known only to its server. */
async function recallId(image: string, memo: Memo): Promise<string | undefined> {
  const list = await imageList(memo);
  if (!list) return askId('podman', image);
  // Looked at first, so that an answer is never kept under a later state than it came from.
  const stat = orElse(() => statSync(list.path, { throwIfNoEntry: false }));
  const key = { image, ...list, mark: stat && [stat.ino, stat.size, stat.ctimeMs] };
  const known = memo.get<{ id?: string }>(key);
  if (known) return known.id;
  const id = await askId('podman', image);
  memo.set(key, { id });
  return id;
}

/** With all that decides which file it is. Undefined where images may also be elsewhere, or on another machine. */
async function imageList(memo: Memo): Promise<{ path: string; setup: string } | undefined> {
  const variables = Object.entries(process.env).filter(([name]) => PODMAN_VARIABLES.test(name));
  const settings = settingsFiles().map((path) => orElse(() => readFileSync(path, 'utf8'), '').replace(/^\s*#.*/gm, ''));
  const hasOtherStores = /imagestores?\s*=[\s[]*["']?\//i.test([...settings, ...variables].join('\n'));
  if (hasOtherStores || process.platform !== 'linux') return undefined;
  const setup = { podman: stampOf('podman'), user: process.getuid?.(), variables: variables.sort(), settings };
  const known = memo.get<{ path?: string }>(setup);
  const { path } = known ?? (await askForList());
  if (!known) memo.set(setup, { path });
  return path ? { path, setup: digestOf(setup) } : undefined;
}

async function askForList(): Promise<{ path?: string }> {
  const format = '[{{.Host.ServiceIsRemote}}, {{json .Store.GraphRoot}}, {{json .Store.GraphDriverName}}]';
  const { askEngine } = await import('./engine.ts');
  const said = parseJson((await askEngine('podman', ['info', '--format', format]).catch(ignoring('no-sandbox'))) ?? '');
  const [isRemote = true, root, driver] = Array.isArray(said) ? said : [];
  return isRemote ? {} : { path: join(root, `${driver}-images`, 'images.json') };
}

function settingsFiles(): string[] {
  const { env } = process;
  const folders = ['/usr/share', '/etc', env.XDG_CONFIG_HOME || join(homedir(), '.config')];
  const found = folders.flatMap((parent) => {
    const folder = join(parent, 'containers');
    const names = orElse(() => readdirSync(folder, { recursive: true, encoding: 'utf8' }), []);
    return names.sort().map((name) => join(folder, name));
  });
  const named = Object.keys(env).filter((name) => /^CONTAINERS_.*CONF/.test(name));
  return [...found.filter((path) => path.endsWith('.conf')), ...named.sort().map((name) => env[name] ?? '')];
}
