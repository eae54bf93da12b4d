// Packages that come from somewhere other than the registry, or whose install fetches a program from there.
import { posix } from 'node:path';
import { inFolder } from '../../../util/shell.ts';
import { hostsIn } from '../../shared/hosts.ts';
import type { ProjectFiles } from '../../shared/setup-plan.ts';
import { dependenciesOf, type PackageManifest } from './manifest.ts';

const GENERATE = 'npx prisma generate';
const LOCKS = ['package-lock.json', 'npm-shrinkwrap.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock'];
/** Their programs go to the home folder, which setup does not keep. */
const SKIPS: Record<string, Record<string, string>> = {
  cypress: { CYPRESS_INSTALL_BINARY: '0' },
  puppeteer: { PUPPETEER_SKIP_DOWNLOAD: 'true', PUPPETEER_SKIP_CHROMIUM_DOWNLOAD: 'true' },
};
const ON_GITHUB = /^github:|^[\w-]+\/[\w.-]+(#|$)|[/@]github\.com[/:]/;

export interface Downloads {
  hosts: string[];
  env: Record<string, string>;
  build: string[];
}

export function downloadsOf(checkout: ProjectFiles, packages: PackageManifest[]): Downloads {
  const using = (name: string) => packages.filter((manifest) => dependenciesOf(manifest).includes(name));
  const schemas = using('prisma').filter(({ folder }) => checkout.has(posix.join(folder, 'prisma/schema.prisma')));
  const locked = LOCKS.map(checkout.read).join('\n');
  const ranges = packages.flatMap((each) => Object.values({ ...each.dependencies, ...each.devDependencies }));
  const usesGitHub =
    ranges.some((range) => ON_GITHUB.test(range)) ||
    /(resolved"?:?|tarball:) "?[\w+]+:\/\/[\w@.]*github\.com/.test(locked);
  const isInstalled = (name: string) =>
    using(name).length > 0 || new RegExp(`(node_modules/|^ *"?/?)${name}["@]`, 'm').test(locked);
  return {
    hosts: [
      ...(using('prisma').length > 0 ? ['binaries.prisma.sh'] : []),
      ...(usesGitHub ? ['github.com', 'codeload.github.com'] : []),
      // npm sends what names its makers' registry to the user's own.
      ...hostsIn(`${locked}\n${ranges.join('\n')}`, /"resolved": "|tarball: |\n/).filter(
        (host) => !/\bnpmjs\b/.test(host),
      ),
    ],
    env: Object.assign({}, ...Object.entries(SKIPS).map(([name, env]) => isInstalled(name) && env)),
    // Git ignores the client, and it must follow each change of the schema.
    build: schemas.map(({ folder }) => (folder === '.' ? GENERATE : `(${inFolder(folder, GENERATE)})`)),
  };
}
