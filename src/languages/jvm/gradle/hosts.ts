// The hosts that a Gradle build downloads from, for `init`.
import { hostsIn } from '../../shared/hosts.ts';
import type { ProjectFiles } from '../../shared/setup-plan.ts';
import { ownRepositories } from './own.ts';
import { withoutPublishing } from './scripts.ts';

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
  const addresses = builtIn.length > 0 ? (await ownRepositories())?.builtIn : {};
  const said = builtIn.map((name) => addresses?.[name]).join(' ');
  return [
    ...(isWrapped ? [...wrapper, ...RELEASES] : []),
    ...hostsIn(scripts, /\bmaven\s*(\(|\{[^}]*?)\s*["']/),
    // The portal hands downloads on to a neighbour.
    ...hostsIn(said, /\b/).map((host) => host.replace(/^plugins\./, '*.')),
  ];
}
