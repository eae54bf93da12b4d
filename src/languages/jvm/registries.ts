import { readFileSync } from 'node:fs';
import { assetPath } from '../../util/assets.ts';
import type { Registries } from '../shared/registries.ts';
import { runsGradle } from './gradle/scripts.ts';
import { addGradleSettings } from './gradle/settings.ts';
import { addMavenSettings } from './maven-settings.ts';

const SCRIPTS = ['java-trust.sh', 'maven-fetch.sh', 'gradle-fetch.sh', 'gradle-fetch.gradle'];

export async function addRegistries(found: Registries): Promise<void> {
  const [isMaven, isGradle] = [/\bmvnw?\b/.test(found.setup), runsGradle(found.setup)];
  if (!isMaven && !isGradle) return;
  // Java obeys no variable that names a proxy.
  const { hostname, port } = new URL(found.proxy);
  const flags = ['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=${hostname} -D${scheme}.proxyPort=${port}`);
  found.env.JAVA_TOOL_OPTIONS = flags.join(' ');
  for (const name of SCRIPTS) found.home[name] = readFileSync(assetPath(name), 'utf8');
  await Promise.all([isMaven && addMavenSettings(found), isGradle && addGradleSettings(found)]);
}
