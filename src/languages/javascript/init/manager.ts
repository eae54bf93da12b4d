import { TOOLS_FOLDER } from '../../shared/places.ts';
import type { ProjectFiles } from '../../shared/setup-plan.ts';
import { TEST_FILES } from './build.ts';
import type { PackageManifest } from './manifest.ts';

export interface Manager {
  name: 'npm' | 'pnpm' | 'yarn' | 'bun';
  install: string[];
  inputs: string[];
  outputs: string[];
  path: string[];
  hosts?: string[];
  env?: Record<string, string>;
}

const OWN_COPY = `${TOOLS_FOLDER}/npm`;
/** The newest pnpm that reads each version of its lock file and still runs on Node 20. */
const PNPM_FOR_LOCKFILE: Record<string, string> = { '5': '7', '6': '8' };
const LATEST = { pnpm: '10', yarn: '1', berry: '4' };

/** Where a project has the files of several, the first counts. */
const SIGNS: [Manager['name'], string][] = [
  ['pnpm', 'pnpm-{lock,workspace}.yaml'],
  ['bun', 'bun.lock{,b}'],
  ['npm', '{package-lock,npm-shrinkwrap}.json'],
  ['yarn', 'yarn.lock'],
];

export function usesBun(checkout: ProjectFiles): boolean {
  return checkout.has('bunfig.toml') || checkout.mentions(/['"]bun:test['"]/, ...TEST_FILES);
}

export function findManager(checkout: ProjectFiles, { packageManager }: PackageManifest): Manager {
  const [, named, version] = /^(npm|pnpm|yarn|bun)@(\d[\w.-]*)/.exec(packageManager) ?? [];
  const present = (...paths: string[]) => paths.filter((path) => checkout.find(path).length > 0);
  const npmLock = present('package-lock.json', 'npm-shrinkwrap.json');
  const name = named ?? SIGNS.find(([, glob]) => present(glob).length > 0)?.[0] ?? (usesBun(checkout) ? 'bun' : 'npm');
  const shared = present('.npmrc', 'patches');
  if (name === 'bun') return bun(checkout, present('bun.lock', 'bun.lockb'), [...present('bunfig.toml'), ...shared]);
  if (name === 'pnpm') return pnpm(checkout, version, [...present('pnpm-lock.yaml', 'pnpm-workspace.yaml'), ...shared]);
  if (name === 'yarn') return yarn(checkout, version, [...present('yarn.lock', '.yarnrc', '.yarnrc.yml'), ...shared]);
  const verb = npmLock.length > 0 && holdsToLock(checkout, 'npm') ? 'ci' : 'install';
  const install = [`npm ${verb}${optionInCi(checkout, 'npm (?:ci|install|i)', 'legacy-peer-deps|force')}`];
  // A task that installs a package brings the first lock file.
  const inputs = [...(npmLock.length > 0 ? npmLock : ['package-lock.json']), ...shared];
  return { name: 'npm', install, inputs, outputs: [], path: [] };
}

function ciTexts(checkout: ProjectFiles): string[] {
  return checkout
    .find('.github/{workflows/*,actions/*/action}.y{,a}ml', '.gitlab-ci.yml', '.circleci/config.yml')
    .map(checkout.read);
}

/** Without such an option, the install would stop at a conflict that the project has chosen to live with. */
function optionInCi(checkout: ProjectFiles, command: string, options: string): string {
  const install = new RegExp(`\\b${command}(?: --[\\w=-]+)*?( --(?:${options}))(?: --[\\w=-]+)* *(?:&&|\\r?$)`, 'm');
  return install.exec(ciTexts(checkout).join('\n'))?.[1] ?? '';
}

/** Where CI tests after a plain install, nobody would have noticed that the lock file is stale. */
function holdsToLock(checkout: ProjectFiles, manager: string): boolean {
  const plain = new RegExp(
    `(run: +|^ +(- )?)${manager}( install| i)( --(legacy-peer-deps|force|ignore-\\w+|no-audit|no-fund))* *(&&|\\r?$)`,
    'm',
  );
  const strict = /\b(npm|bun) ci\b|--frozen-lockfile/;
  const tested = ciTexts(checkout).filter(
    (text) => /\b(npm|yarn|bun) (run )?test/.test(text) && !/\bpublish\b/.test(text),
  );
  return !tested.some((text) => plain.test(text)) || tested.some((text) => strict.test(text));
}

function bun(checkout: ProjectFiles, locks: string[], settings: string[]): Manager {
  const program = unlessPresent('bun');
  const install = [
    ...program.install,
    `bun install${locks.length > 0 && holdsToLock(checkout, 'bun') ? ' --frozen-lockfile' : ''}`,
  ];
  return { ...program, name: 'bun', install, inputs: [...locks, ...settings] };
}

function pnpm(checkout: ProjectFiles, version: string | undefined, inputs: string[]): Manager {
  const format = /^lockfileVersion: '?(\d+)/m.exec(checkout.read('pnpm-lock.yaml'))?.[1];
  const release = releaseOf('pnpm', version, PNPM_FOR_LOCKFILE[format ?? ''] ?? LATEST.pnpm);
  return { name: 'pnpm', inputs, ...withOwnCopy(release, `pnpm install${format ? ' --frozen-lockfile' : ''}`) };
}

function yarn(checkout: ProjectFiles, version: string | undefined, inputs: string[]): Manager {
  const locked = checkout.has('yarn.lock');
  const isClassic = version ? version.startsWith('1.') : !/^__metadata:/m.test(checkout.read('yarn.lock'));
  if (isClassic) {
    const frozen = locked && holdsToLock(checkout, 'yarn') ? ' --frozen-lockfile' : '';
    const install = `yarn install${frozen}${optionInCi(checkout, 'yarn(?: install)?', 'ignore-engines')}`;
    // Its lock file names where each package comes from, whatever registry is set.
    const sources = [...checkout.read('yarn.lock').matchAll(/^ +resolved "https:\/\/([\w.-]+\.[a-z]+)\//gm)];
    const hosts = [...new Set(sources.map(([, host = '']) => host))];
    return { name: 'yarn', inputs, hosts, ...withOwnCopy(releaseOf('yarn', version, LATEST.yarn), install) };
  }
  const own = withOwnCopy(
    releaseOf('@yarnpkg/cli-dist', version, LATEST.berry),
    `yarn install${locked ? ' --immutable' : ''}`,
  );
  const linksModules = /^nodeLinker:\s*["']?(node-modules|pnpm)/m.test(checkout.read('.yarnrc.yml'));
  const kept = ['.yarn/install-state.gz', ...(linksModules ? [] : ['.pnp.*', '.yarn/cache', '.yarn/unplugged'])];
  return {
    ...own,
    name: 'yarn',
    inputs,
    outputs: [...own.outputs, ...kept],
    env: linksModules ? undefined : { YARN_ENABLE_GLOBAL_CACHE: 'false' },
  };
}

/** A pinned version is read as setup runs, so that the policy still holds once the project moves to another. */
function releaseOf(name: string, pinned: string | undefined, fallback: string): string {
  return `${name}@${pinned ? `$(node -p "require('./package.json').packageManager.split(/[@+]/)[1]")` : fallback}`;
}

/** The user's pnpm or yarn would fetch the project's pinned version on each run, and checks have no network. */
function withOwnCopy(release: string, install: string): Pick<Manager, 'install' | 'outputs' | 'path'> {
  return {
    install: [`npm install --global --prefix ${OWN_COPY} ${release}`, install],
    outputs: [OWN_COPY],
    path: [`${OWN_COPY}/bin`],
  };
}

/** The user's own Bun or Deno, or else its makers' package. */
export function unlessPresent(program: string): Pick<Manager, 'install' | 'outputs' | 'path'> {
  const install = `{ command -v ${program} || npm install --global --prefix ${OWN_COPY} ${program}; }`;
  return { install: [install], outputs: [OWN_COPY], path: [`${OWN_COPY}/bin`] };
}
