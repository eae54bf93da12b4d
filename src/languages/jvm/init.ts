import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { entriesOf } from '../../util/ages.ts';
import { assetPath } from '../../util/assets.ts';
import { findProgram } from '../../util/programs.ts';
import { hostsIn } from '../shared/hosts.ts';
import { TOOLS_FOLDER, WORKDIR } from '../shared/places.ts';
import { ask } from '../shared/registries.ts';
import type { ProjectFiles, SetupPlan } from '../shared/setup-plan.ts';

const GRADLE_FILES = ['**/*.gradle{,.kts}', '{gradle.properties,gradle/**}'];

export function planJvm(checkout: ProjectFiles): Promise<SetupPlan> | SetupPlan | undefined {
  if (checkout.has('pom.xml')) return planMaven(checkout);
  return checkout.find('{build,settings}.gradle{,.kts}').length > 0 ? planGradle(checkout) : undefined;
}

function planMaven(checkout: ProjectFiles): SetupPlan {
  const home = `${TOOLS_FOLDER}/maven`;
  const isWrapped = checkout.has('mvnw') && !findProgram('mvn');
  const maven = isWrapped ? 'sh mvnw' : 'mvn';
  const repositories = checkout.read('pom.xml').match(/<(repositories|pluginRepositories)>.*?<\/\1>/gs) ?? [];
  const wrapper = isWrapped ? checkout.read('.mvn/wrapper/maven-wrapper.properties') : '';
  return {
    found: 'Maven',
    checks: [{ name: 'test', run: `${maven} --batch-mode --offline --fail-at-end test`, runner: 'maven' }],
    install: {
      run: [`sh ~/maven-fetch.sh ${maven}`],
      inputs: ['**/pom.xml', '.mvn/**'],
      outputs: [home],
      hosts: [...hostsIn(repositories.join(), /<url>\s*/), ...hostsIn(wrapper, /Url=/)],
    },
    env: { MAVEN_USER_HOME: `${WORKDIR}/${home}`, MAVEN_OPTS: `-Dmaven.repo.local=${WORKDIR}/${home}/repository` },
  };
}

/** The wrapper comes first, since a build seldom works under another major version. */
async function planGradle(checkout: ProjectFiles): Promise<SetupPlan> {
  const home = `${TOOLS_FOLDER}/gradle`;
  const isWrapped = checkout.has('gradlew') && checkout.has('gradle/wrapper/gradle-wrapper.jar');
  const gradle = `${isWrapped ? 'sh gradlew' : 'gradle'} --no-daemon`;
  const scripts = checkout
    .find(...GRADLE_FILES.slice(0, 1))
    .map(checkout.read)
    .join('\n');
  // Gradle's own downloads are served by GitHub.
  const wrapper = [
    ...hostsIn(checkout.read('gradle/wrapper/gradle-wrapper.properties'), /Url=/),
    'github.com',
    '*.githubusercontent.com',
  ];
  const named = hostsIn(scripts, /\bmaven\s*(\(|\{[^}]*?)\s*["']/);
  return {
    found: 'Gradle',
    checks: [{ name: 'test', run: `${gradle} --offline --continue test`, runner: 'gradle' }],
    install: {
      run: [`${gradle} --no-configuration-cache -I ~/gradle-fetch.gradle assayFetch`],
      inputs: GRADLE_FILES,
      outputs: [home],
      hosts: [...(isWrapped ? wrapper : []), ...named, ...(await builtInHosts(scripts))],
    },
    env: { GRADLE_USER_HOME: `${WORKDIR}/${home}` },
  };
}

/** Those that these scripts use, as the user's Gradle names them in an empty project. */
async function builtInHosts(scripts: string): Promise<string[]> {
  const used = scripts.match(/\b(mavenCentral|google|gradlePluginPortal)(?=\(\))/g) ?? ([] as string[]);
  if (/\b(id|kotlin)\b.*\bversion\b|\balias\(|kotlin-dsl/.test(scripts))
    used.push('gradlePluginPortal', 'mavenCentral');
  const downloaded = entriesOf(join(homedir(), '.gradle/wrapper/dists'))
    .flatMap(entriesOf)
    .flatMap((folder) => entriesOf(folder));
  const gradle = ['gradle', ...downloaded.map((folder) => join(folder, 'bin/gradle'))].find((path) =>
    findProgram(path),
  );
  if (used.length === 0 || !gradle) return [];
  const empty = mkdtempSync(join(tmpdir(), 'assay-gradle-'));
  writeFileSync(join(empty, 'settings.gradle'), '');
  const said = await ask([
    gradle,
    '--offline',
    '--no-daemon',
    '-q',
    '-p',
    empty,
    '-I',
    assetPath('gradle-addresses.gradle'),
    'help',
  ]);
  rmSync(empty, { recursive: true });
  // The portal hands downloads on to a neighbour.
  return hostsIn(said, new RegExp(`(${used.join('|')}) `)).map((host) =>
    host.startsWith('plugins.') ? host.replace(/^\w+/, '*') : host,
  );
}
