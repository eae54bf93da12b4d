// The containers of a repository's Compose files. What cannot be read is passed over.
import { posix } from 'node:path';
import { parse } from 'yaml';
import type { ProjectFiles } from '../../../languages/shared/setup-plan.ts';
import { orElse } from '../../../util/errors.ts';
import type { CiJob } from '../ci.ts';
import type { Variables } from './variables.ts';

export type Container = CiJob['services'][number] & {
  /** The SQL files that its image runs at the first start, from the root. */
  scripts?: string[];
};

const FILES =
  '{,.devcontainer/,docker/,dev/,infra/,test/,tests/,backend/,server/,api/}{docker-,}compose{,.*,-*}.{yml,yaml}';
const ELSEWHERE = /[.-](prod|stag|deploy|release)/;

/** Those that are meant for tests come first. One that is built from the project has no image. */
export function composeContainers(files: ProjectFiles): Container[] {
  const forTests = (text: string) => Number(/test|\bci\b/.test(text));
  return files
    .find(FILES)
    .filter((path) => !ELSEWHERE.test(path))
    .flatMap((path) => orElse(() => containersIn(files, path), []).map((container) => ({ path, container })))
    .sort((a, b) => forTests(b.path + b.container.name) - forTests(a.path + a.container.name))
    .map(({ container }) => container);
}

type Long = Record<string, unknown>;
interface Entry {
  image?: unknown;
  environment?: unknown[] | Long;
  ports?: (string | number | Long)[];
  volumes?: (string | Long)[];
}

function containersIn(files: ProjectFiles, path: string): Container[] {
  const services: Record<string, Entry | null> = parse(files.read(path), { merge: true, logLevel: 'error' }).services;
  const short = (value: string | number | Long, from: string) =>
    typeof value === 'object' ? `${value[from] ?? ''}:${value.target}` : String(value);
  return Object.entries(services).map(([name, entry]) => {
    const { image = '', environment, ports = [], volumes = [] } = entry ?? {};
    const sources = volumes
      .flatMap((volume) => /^(\.[^:]*):\/docker-entrypoint-initdb\.d/.exec(short(volume, 'source'))?.[1] ?? [])
      .map((source) => posix.join(posix.dirname(path), source, '.'));
    return {
      name,
      image: String(image),
      env: variablesOf(environment),
      ports: ports.map((port) => short(port, 'published')),
      scripts: files.find('**/*.sql').filter((file) => sources.includes(file) || sources.includes(posix.dirname(file))),
    };
  });
}

function variablesOf(environment: Entry['environment']): Variables {
  const pairs = Array.isArray(environment)
    ? environment.map((line) => String(line).split(/=(.*)/s, 2))
    : Object.entries(environment ?? {});
  return Object.fromEntries(pairs.map(([name, value]) => [name, String(value ?? '')]));
}
