// The hosts that a Gradle build downloads from. To ask Gradle takes seconds, so `init` does it once.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { entriesOf } from '../../util/ages.ts';
import { assetPath } from '../../util/assets.ts';
import { findProgram } from '../../util/programs.ts';
import { hostsIn } from '../shared/hosts.ts';
import { ask } from '../shared/registries.ts';
import type { ProjectFiles } from '../shared/setup-plan.ts';

/** Gradle's own releases are served from here. */
const RELEASES = ['github.com', '*.githubusercontent.com'];
const USES_PLUGINS = /\b(id|kotlin)\b.*\bversion\b|\balias\(|kotlin-dsl/;

export async function gradleHosts(checkout: ProjectFiles, isWrapped: boolean): Promise<string[]> {
  const scripts = checkout.find('**/*.gradle{,.kts}').map(checkout.read).map(withoutPublishing).join('\n');
  const wrapper = hostsIn(checkout.read('gradle/wrapper/gradle-wrapper.properties'), /Url=/);
  const builtIn = [
    ...(scripts.match(/\b(mavenCentral|google|gradlePluginPortal)(?=\(\))/g) ?? []),
    ...(USES_PLUGINS.test(scripts) ? ['gradlePluginPortal', 'mavenCentral'] : []),
  ];
  const said = builtIn.length > 0 ? await builtInAddresses() : '';
  return [
    ...(isWrapped ? [...wrapper, ...RELEASES] : []),
    ...hostsIn(scripts, /\bmaven\s*(\(|\{[^}]*?)\s*["']/),
    // The portal hands downloads on to a neighbour.
    ...hostsIn(said, new RegExp(`(${builtIn.join('|')}) `)).map((host) => host.replace(/^plugins\./, '*.')),
  ];
}

/** Where a build uploads to is no host that setup or an agent needs. */
function withoutPublishing(script: string): string {
  return script.replace(/^([ \t]*)(publishing|uploadArchives|nexusPublishing) *\{\s*$[\s\S]*?^\1\}/gm, '');
}

/** From the Gradle on the PATH, or else from one that a wrapper has downloaded. It is shown an empty project. */
async function builtInAddresses(): Promise<string> {
  const inside = (folders: string[]) => folders.flatMap(entriesOf);
  const downloaded = inside(inside(entriesOf(join(homedir(), '.gradle/wrapper/dists'))));
  const gradle = ['gradle', ...downloaded.map((folder) => join(folder, 'bin/gradle'))].find((path) =>
    findProgram(path),
  );
  if (!gradle) return '';
  const empty = mkdtempSync(join(tmpdir(), 'assay-gradle-'));
  writeFileSync(join(empty, 'settings.gradle'), '');
  const script = assetPath('gradle-addresses.gradle');
  const said = await ask([gradle, '--offline', '--no-daemon', '-q', '-p', empty, '-I', script, 'help']);
  rmSync(empty, { recursive: true });
  return said;
}
