import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { openCourt } from '../judge/support.ts';
import { Rig, ROOT } from '../support/rig.ts';

/** A judge of these files, under the policy that `assay init` writes for them. `envOf` may prepare the user's settings. */
export async function initialised(files, envOf = (_) => ({})) {
  const rig = Rig.repo(files);
  const env = envOf(rig);
  Object.assign(rig.env, env);
  await rig.ok('init');
  const policy = rig.read('assay.toml');
  return Object.assign(await openCourt({ ...files, 'assay.toml': policy }, env), { policy });
}

/** A verdict's reasons in full, so that a failure tells why. */
export const told = ({ reasons }) => reasons.map(({ message, detail = '' }) => `${message}\n${detail}`).join('\n');

export const DEBIAN = '/usr/share/maven-repo';
const plugin = (name) => {
  const version = readdirSync(`${DEBIAN}/org/apache/maven/plugins/maven-${name}-plugin`).find((each) =>
    /^\d+\.\d/.test(each),
  );
  return `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
};
const pom = () => `<project>
  <modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>sums</artifactId><version>1</version>
  <properties><maven.compiler.release>11</maven.compiler.release><forkCount>0</forkCount></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
  <build><plugins>${['resources', 'compiler', 'surefire'].map(plugin).join('')}</plugins></build>
</project>
`;
const QUICK = { '.mvn/jvm.config': '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC' };

/** One that builds with Debian's own plugins. */
export const mavenProject = () => ({ ...QUICK, 'pom.xml': pom() });

export const gradleProject = (repository = `maven { url = 'file://${DEBIAN}' }`) => ({
  'settings.gradle': "rootProject.name = 'sums'\n",
  'build.gradle': `plugins { id 'java' }
repositories { ${repository} }
dependencies { testImplementation 'junit:junit:4.x' }\n`,
});

/** Where `TESTS=full` has installed this program. */
export const condaTools = (name) => join(ROOT, `node_modules/.cache/conda-${name}/bin`);
