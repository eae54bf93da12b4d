import { findProgram } from '../../util/programs.ts';
import { hostsIn } from '../shared/hosts.ts';
import { TOOLS_FOLDER, WORKDIR } from '../shared/places.ts';
import type { ProjectFiles, SetupPlan } from '../shared/setup-plan.ts';
import { gradleHosts } from './gradle/hosts.ts';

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
  const gradle = isWrapped ? 'sh gradlew' : 'gradle';
  return {
    found: 'Gradle',
    checks: [{ name: 'test', run: `${gradle} --no-daemon --offline --continue test`, runner: 'gradle' }],
    install: {
      run: [`sh ~/gradle-fetch.sh ${gradle}`],
      inputs: ['**/*.gradle{,.kts}', '{gradle.properties,gradle/**}'],
      outputs: [home],
      hosts: await gradleHosts(checkout, isWrapped),
    },
    env: { GRADLE_USER_HOME: `${WORKDIR}/${home}` },
  };
}
