// Each package manager installs from a registry that wants a login, which only the proxy has.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkBaseline } from '../../src/judge/baseline.ts';
import { readIfPresent } from '../../src/util/files.ts';
import { FULL } from '../support/full.ts';
import { startRegistry } from '../support/registry.ts';
import { Rig, writeFiles } from '../support/rig.ts';
import { condaTools, DEBIAN, gradleProject, initialised, mavenProject, told } from './support.ts';

const SECRET = 'a-made-up-secret';
const BASIC = `Basic ${btoa(`me:${SECRET}`)}`;
const hash = (kind, bytes) => createHash(kind).update(bytes).digest('hex');

async function registry() {
  const rig = new Rig();
  const made = (files, script) =>
    execFileSync('sh', ['-c', script], { cwd: rig.folder('package', files), stdio: 'pipe' });
  return { ...(await startRegistry(rig, {})), made };
}

/** The logins that the registry saw, once the base's tests have passed. */
async function loginsSeen({ requests, certificate }, files, home, env = (_) => ({})) {
  const court = await initialised(files, (rig) => {
    writeFiles(rig.env.HOME, home);
    return { SSL_CERT_FILE: certificate, ...env(rig) };
  });
  const seen = [];
  court.onStart = ({ env, mounts }) => {
    const own = mounts.filter(({ source }) => source?.endsWith('/home'));
    const files = own.flatMap(({ source }) => readdirSync(source, { recursive: true, withFileTypes: true }));
    const paths = files.filter((file) => file.isFile()).map(({ parentPath, name }) => join(parentPath, name));
    seen.push(JSON.stringify(env), ...paths.map((path) => String(readIfPresent(path))));
  };
  const baseline = await checkBaseline(court.base, court.context);
  expect(baseline.checks, told(baseline)).toMatchObject([{ passed: 1, failed: 0 }]);
  expect(seen.join()).toMatch(/127\.0\.0\.1:\d+\/(crates|gems|maven)|=added-by-the-proxy/);
  expect(seen.join()).not.toContain(SECRET);
  return [...new Set(requests.map(({ headers }) => headers.authorization))];
}

test('cargo', async () => {
  const own = await registry();
  const manifest = (name) => `[package]\nname = "${name}"\nversion = "1.0.0"\n`;
  const crate = own.made(
    { 'answer-1.0.0/Cargo.toml': manifest('answer'), 'answer-1.0.0/src/lib.rs': 'pub const N: u8 = 42;' },
    'tar czf - answer-1.0.0',
  );
  const entry = { name: 'answer', vers: '1.0.0', deps: [], features: {}, cksum: hash('sha256', crate) };
  own.pages.set('/crates/config.json', JSON.stringify({ dl: `${own.url}files`, 'auth-required': true }));
  own.pages.set('/crates/an/sw/answer', JSON.stringify(entry));
  own.pages.set('/files/answer/1.0.0/download', crate);
  const files = {
    'Cargo.toml': `${manifest('sums')}[lib]\ndoctest = false\n[dependencies]\nanswer = "1"\n`,
    'src/lib.rs': 'extern crate answer;\n#[test]\nfn answers() { assert_eq!(answer::N, 42); }\n',
  };
  const home = {
    '.cargo/config.toml': `registries.ours.index = "sparse+${own.url}crates/"\nsource.crates-io.replace-with = "ours"\n`,
    '.cargo/credentials.toml': `registries.ours.token = "${SECRET}"\n`,
  };
  const tools = join(execFileSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).trim(), 'bin');
  const env = ({ env }) => ({ PATH: `${tools}:${env.PATH}`, CARGO_HOME: join(env.HOME, '.cargo') });
  expect(await loginsSeen(own, files, home, env)).toEqual([SECRET]);
});

test('Bundler, through a mirror', async () => {
  const own = await registry();
  const spec =
    "Gem::Specification.new('answer', '1.0.0') { |s| s.summary = s.author = 'a'; s.files = ['lib/answer.rb'] }";
  const gem = own.made({ 'a.gemspec': spec, 'lib/answer.rb': 'ANSWER = 42' }, 'gem build -o a a.gemspec >&2; cat a');
  const info = `---\n1.0.0 |checksum:${hash('sha256', gem)}\n`;
  own.pages.set('/gems/versions', `---\nanswer 1.0.0 ${hash('md5', info)}\n`);
  own.pages.set('/gems/info/answer', info);
  own.pages.set('/gems/gems/answer-1.0.0.gem', gem);
  const files = {
    Gemfile: `source '${own.url}unused'\ngem 'answer'\ngem 'rspec'\n`,
    'spec/a_spec.rb': "require 'answer'\nRSpec.describe('it') { it('answers') { expect(ANSWER).to eq(42) } }\n",
  };
  const home = {
    '.bundle/config': `---\nBUNDLE_MIRROR__ALL: "${own.url}gems/"\nBUNDLE_127__0__0__1: "me:${SECRET}"\n`,
  };
  const env = ({ env }) => ({ BUNDLE_USER_CONFIG: join(env.HOME, '.bundle/config') });
  expect(await loginsSeen(own, files, home, env)).toEqual([BASIC]);
});

async function mavenRepository() {
  const own = await registry();
  const get = (path) => readIfPresent(path.replace('/maven', DEBIAN));
  Object.assign(own.pages, { get, has: (path) => get(path) !== undefined });
  return own;
}
const JAVA_TEST = {
  'src/test/java/ATest.java': 'public class ATest { @org.junit.Test public void adds() { assert 1 + 1 == 2; } }',
};

test.runIf(FULL)(
  'Maven',
  async () => {
    const own = await mavenRepository();
    const settings = `<settings>
  <mirrors><mirror><id>ours</id><mirrorOf>*</mirrorOf><url>${own.url}maven</url></mirror></mirrors>
  <servers><server><id>ours</id><username>me</username><password>\${env.OUR_SECRET}</password></server></servers>
</settings>`;
    const files = { ...mavenProject(), ...JAVA_TEST };
    const env = ({ env }) => ({ MAVEN_OPTS: `-Duser.home=${env.HOME}`, OUR_SECRET: SECRET });
    expect(await loginsSeen(own, files, { '.m2/settings.xml': settings }, env)).toEqual([BASIC]);
  },
  900_000,
);

const GRADLES = [["Debian's", '/usr/bin'], ...(FULL ? [["conda's", condaTools('gradle')]] : [])];

describe.each(GRADLES)('%s Gradle', { timeout: 900_000 }, (_, tools) => {
  const properties = { '.gradle/gradle.properties': `ourUsername = me\r\nourPassword=${SECRET}\r\n` };
  const env = ({ env }) => ({
    PATH: `${tools}:${env.PATH}`,
    GRADLE_USER_HOME: join(env.HOME, '.gradle'),
    OUR_SECRET: SECRET,
  });
  const login = 'credentials { username = ourUsername; password = ourPassword }';

  test('through a mirror that an init script puts in the place of every other repository', async () => {
    const own = await mavenRepository();
    const script = `allprojects { repositories {
  all { if (it.name != 'ours') remove it }
  maven { name = 'ours'; url = '${own.url}maven'; ${login} }
} }`;
    const files = { ...gradleProject(`maven { url = '${own.url}unused' }`), ...JAVA_TEST };
    const home = { ...properties, '.gradle/init.d/ours.gradle': script };
    expect(await loginsSeen(own, files, home, env)).toEqual([BASIC]);
    expect(own.requests.filter(({ url }) => url.includes('unused'))).toEqual([]);
  });

  test
    .runIf(FULL)
    .each([
      ['properties', login],
      ['a variable', "credentials { username = ourUsername; password = System.getenv('OUR_SECRET') }"],
      ...(tools === '/usr/bin' ? [] : [['its name', "name = 'our'; credentials(PasswordCredentials)"]]),
    ])("from the build's own repository, by %s", async (_, login) => {
    const own = await mavenRepository();
    const files = { ...gradleProject(`maven { url = '${own.url}maven'; ${login} }`), ...JAVA_TEST };
    expect(await loginsSeen(own, files, properties, env)).toEqual([BASIC]);
  });
});

test.runIf(FULL)(
  "Gradle's Kotlin scripts, with repositories in the settings, through a mirror that replaces a built-in one",
  async () => {
    const own = await mavenRepository();
    const files = {
      'settings.gradle.kts': `include("lib")
dependencyResolutionManagement { repositoriesMode = RepositoriesMode.FAIL_ON_PROJECT_REPOS; repositories { mavenCentral() } }`,
      'lib/build.gradle.kts': 'plugins { java }\ndependencies { testImplementation("junit:junit:4.x") }',
      'lib/src/test/java/ATest.java': Object.values(JAVA_TEST)[0],
    };
    const script = `beforeSettings { it.dependencyResolutionManagement.repositories.all { repository ->
  if (repository.name != 'MavenRepo') return
  repository.url = '${own.url}maven'
  repository.credentials(HttpHeaderCredentials) { name = 'Authorization'; value = 'Bearer ${SECRET}' }
} }`;
    const env = ({ env }) => ({
      PATH: `${condaTools('gradle')}:${env.PATH}`,
      GRADLE_USER_HOME: join(env.HOME, '.gradle'),
    });
    expect(await loginsSeen(own, files, { '.gradle/init.gradle': script }, env)).toEqual([`Bearer ${SECRET}`]);
  },
  900_000,
);
