import type { Language } from '../language.ts';
import type { Runner } from '../shared/runner.ts';
import { runsGradle, scriptFiles } from './gradle/scripts.ts';

const CLASSES: Runner = {
  files: /\.(java|kt|scala|groovy)$/,
  tool: 'java',
  isForChecksOnly: true,
  read: async (...report) => (await import('./report.ts')).readClassReport(...report),
  sources: /^(?!(.*\/)?src\/main\/).*\.(java|kt)$/,
};

export const jvm = {
  endings: ['java', 'scala', 'groovy', 'clj'],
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
  marker: ['pom.xml', '{build,settings}.gradle{,.kts}'],
  detect: async (files) => (await import('./init.ts')).planJvm(files),
  breakable: /\.java$/,
  toolchain: {
    image: { packages: ['default-jdk-headless', 'maven', 'gradle'] },
    programs: ['java', 'mvn'],
    versions: [[/^java$/], [/^(mvnw?|gradlew?|javac|sbt)$/, 'java']],
    variables: ['JAVA_HOME'],
    setupFiles: (setup) => (runsGradle(setup) ? scriptFiles : []),
    registries: async (found) => (await import('./registries.ts')).addRegistries(found),
    setup: { fetches: /^\s*sh ~\/(maven|gradle)-fetch\.sh\b/ },
    builds: [
      {
        runner: 'maven',
        outputs: ['**/target/{classes,maven-status,generated-sources}'],
        buildsOnly: [/ (test|verify)(?= |$)/g, ' compile'],
        // Maven leaves the copy of a resource that is gone.
        misses: ({ path, kind }) =>
          path.endsWith('pom.xml') || (kind === 'removed' && /(^|\/)(src\/main|resources)\//.test(path)),
      },
      {
        runner: 'gradle',
        outputs: ['**/.gradle', '**/build/{classes,generated,kotlin,resources,tmp}'],
        buildsOnly: [/ (test|check|build)(?= |$)/g, ' testClasses'],
      },
    ],
    etc: { named: /^java/, paths: ['maven/m2.conf', 'maven/logging'] },
  },
  runners: {
    maven: { ...CLASSES, report: '**/target/{surefire,failsafe}-reports/TEST-*.xml' },
    gradle: { ...CLASSES, report: '**/build/test-results/**/TEST-*.xml' },
  },
  failures: { noise: /^(\[ERROR\])?\s+at (org\.(junit|gradle|codehaus|apache\.maven)|java\.base|jdk|worker\.org)\b/ },
  syntax: {
    title: 'Java',
    grammars: { '.java': 'java' },
    outline: async () => (await import('./outline.ts')).outlineClasses,
    assertions: async () => (await import('./alter.ts')).readJava,
    mutation: async () => (await import('./mutants.ts')).rules,
    skips: /@(Disabled\w*|Enabled\w+|Ignore)\b|\bassume[A-Z]\w*\(/,
  },
} satisfies Language;
