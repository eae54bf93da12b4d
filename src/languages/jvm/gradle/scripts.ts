// What a build's scripts say of repositories. They are code, so they are only read, and never run outside a sandbox.
import type { SetupFile } from '../../language.ts';

export const ROOT_SCRIPTS = ['settings.gradle', 'settings.gradle.kts', 'build.gradle', 'build.gradle.kts'];

/** A repository that wants a login. `user` and `password` are the script's own expressions for them. */
export interface WantedLogin {
  address: string;
  user: string;
  password: string;
}

export const runsGradle = (command: string) => /\bgradlew?\b/.test(command);

export const scriptFiles = ROOT_SCRIPTS.map(
  (path): SetupFile => ({
    path,
    asksFor: (bytes) =>
      wantedLogins(String(bytes ?? '')).map((login) => ({
        values: { ...login },
        effect: 'packages are read from this address with these Gradle properties or variables of yours',
      })),
  }),
);

/** Where a build uploads to is no repository that setup or an agent needs. */
export function withoutPublishing(script: string): string {
  return script.replace(/^([ \t]*)(publishing|uploadArchives|nexusPublishing) *\{\s*$[\s\S]*?^\1\}/gm, '');
}

export function wantedLogins(script: string): WantedLogin[] {
  const code = withoutPublishing(script).replace(/^[ \t]*\/\/.*/gm, '');
  return code
    .split(/\bmaven\b(?=\s*[({])/)
    .slice(1)
    .map(declaration)
    .flatMap((text) => {
      const address = /["'](https?:\/\/[^"'$\s]+)["']/.exec(text)?.[1];
      const given = (key: string) =>
        new RegExp(`\\b${key}(?: *=| ) *((?:\\$\\{[^}\n]*\\}|[^;}\r\n])+)`).exec(text)?.[1]?.trim();
      // With only the type of its login, Gradle looks for properties that start with the repository's name.
      const name = /\bcredentials\(PasswordCredentials\b/.test(text) && /\bname *=? *["'](\w+)["']/.exec(text)?.[1];
      const [user, password] = name ? [`${name}Username`, `${name}Password`] : [given('username'), given('password')];
      return address && user && password ? [{ address, user, password }] : [];
    });
}

/** The start of the text, up to where its brackets have closed and no block follows. */
function declaration(text: string): string {
  let depth = 0;
  for (const { 0: bracket, index } of text.matchAll(/[({]|[)}](?:[ \t]*\{)?/g)) {
    if (bracket.length === 1) depth += '({'.includes(bracket) ? 1 : -1;
    if (depth === 0) return text.slice(0, index + 1);
  }
  return text;
}
