import { afterEach, expect, test, vi } from 'vitest';
import { ownProperties } from '../../src/languages/jvm/gradle/own.ts';
import { wantedLogins } from '../../src/languages/jvm/gradle/scripts.ts';
import { Rig } from '../support/rig.ts';

afterEach(() => vi.unstubAllEnvs());

test.each([
  [
    "maven {\r\n url 'https://a.test/m'\r\n credentials {\r\n username ourUser\r\n password ourKey\r\n }\r\n}",
    'ourUser',
    'ourKey',
  ],
  ['maven("https://a.test/m") { name = "our"; credentials(PasswordCredentials::class) }', 'ourUsername', 'ourPassword'],
  [`maven { credentials { username = "$u"; password = "\${p}" }; url = uri("https://a.test/m") }`, '"$u"', `"\${p}"`],
  [
    'maven(url = "https://a.test/m") {\n credentials.username = "me"\n credentials.password = findProperty("k") ?: getenv("K")\n}',
    '"me"',
    'findProperty("k") ?: getenv("K")',
  ],
])('a login is read from %j', (declaration, user, password) => {
  const script = `repositories {\nmaven("https://open.test")\n${declaration}\nmaven { url 'https://open.test' }\n}`;
  expect(wantedLogins(script)).toEqual([{ address: 'https://a.test/m', user, password }]);
});

test.each([
  "publishing {\n  repositories {\n    maven { url 'https://a.test'; credentials { username u; password p } }\n  }\n}",
  "// maven { url 'https://a.test'; credentials { username u; password p } }",
  "maven { url 'https://a.test' }\nflyway { username u; password p }",
  'maven { url "https://$host/m"; credentials { username u; password p } }',
])('none is read from %j', (script) => {
  expect(wantedLogins(script)).toEqual([]);
});

test("the user's gradle.properties is read as Java reads it", () => {
  const text = '\ufeffa = b=c\r\n#d=e\r\nf:g\\:h\\\\\r\n  long.key one\\\r\n    two\\u0021\r\n';
  vi.stubEnv('GRADLE_USER_HOME', new Rig({ 'gradle.properties': text }).dir);
  vi.stubEnv('ORG_GRADLE_PROJECT_i', 'j');
  expect(Object.fromEntries(ownProperties())).toEqual({ a: 'b=c', f: 'g:h\\', 'long.key': 'onetwo!', i: 'j' });
});
