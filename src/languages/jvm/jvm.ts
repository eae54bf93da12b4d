import type { Language } from '../language.ts';

export const jvm: Language = {
  endings: ['java', 'kt', 'scala', 'groovy', 'clj'],
  manifests: [
    '{pom.xml,build.gradle,build.gradle.kts,*.sbt,ivy.xml,deps.edn,project.clj,gradle.lockfile,*.versions.toml}',
  ],
  settings: [
    '{.mvn,mvnw,mvnw.cmd,gradlew,gradlew.bat,buildSrc,build-logic,gradle.properties,*.gradle,*.gradle.kts}',
    'gradle/{wrapper,*.xml,*.properties}',
    '{junit-platform.properties,testng*.xml,.sbtopts,.jvmopts,tests.edn}',
    '/{build.xml,.java-version,.sdkmanrc,project/*.{scala,properties}}',
  ],
  loaded: ['META-INF/services/org.{junit,testng,spockframework,apache.maven}.*'],
  habits: ['*{Test,Tests,IT}.{java,kt,scala,groovy}', 'src/{it,testFixtures,*Test}/*/**/*', '*_test.clj'],
  // Maven's and Gradle's place for the product, where a class may be called LoadTest.
  productFolder: /(^|\/)src\/main\//,
  breakable: /\.(java|kt)$/,
  toolchain: {
    programs: ['java', 'mvn'],
    versions: [[/^java$/], [/^(mvnw?|gradlew?|javac|sbt)$/, 'java']],
    variables: ['JAVA_HOME'],
    etc: { named: /^java/, paths: ['maven/m2.conf', 'maven/logging'] },
  },
};
