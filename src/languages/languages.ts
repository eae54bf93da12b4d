// What the change rules know of each language. Paths are globs that hold in any folder, unless they start with "/".

export interface Language {
  /** The endings of its source files. */
  endings: string[];
  manifests?: string[];
  /** What tells its build tools and runners how to run the tests. */
  settings?: string[];
  /** What its runners load without being asked. */
  loaded?: string[];
  /** Settings that name code for the build or the runner to load: the first group of `named`, and `always`. */
  loaders?: { file: RegExp; named: RegExp; always?: string }[];
  /** Runners collect these wherever they lie, so they are tests whatever the policy lists. */
  tests?: string[];
  /** Where tests lie unless the policy says otherwise. */
  habits?: string[];
  /** Whether its runners take tests from a top-level `spec/`. */
  hasSpecFolder?: true;
}

const SCRIPT = ['js', 'cjs', 'mjs', 'jsx', 'ts', 'cts', 'mts', 'tsx'];

export const LANGUAGES = {
  javascript: {
    endings: [...SCRIPT, 'coffee'],
    manifests: [
      '{package,package-lock,npm-shrinkwrap,deno}.json',
      '{yarn,bun,deno}.lock',
      '{pnpm-lock.yaml,pnpm-workspace.yaml,bun.lockb,deno.jsonc,.pnpmfile.cjs,.pnp.*,.npmrc,.yarnrc,.yarnrc.yml}',
    ],
    settings: [
      '{vitest,vite,jest,babel}.{config,workspace,projects}.*',
      'vitest.*.config.*',
      '{ava.config.*,playwright.config.*,cypress.config.*,karma.conf.*,jasmine.json}',
      '{.mocharc,.mocharc.*,mocha.opts,.babelrc,.babelrc.*,.swcrc,.taprc,.c8rc*,.nycrc*,node.config.json,bunfig.toml}',
      '{tsconfig,jsconfig}{,.*}.json',
      '/.{nvmrc,node-version}',
    ],
    // Jest puts these in the place of packages.
    loaded: ['/{,src/}__mocks__'],
    tests: [`*.{test,spec}.{${SCRIPT}}`],
    habits: ['*.{test,spec}-d.ts', `/{,packages/*/}{test,tests}.{${SCRIPT}}`, `*.cy.{${SCRIPT}}`],
    hasSpecFolder: true,
  },
  python: {
    endings: ['py'],
    manifests: [
      '{uv,poetry,pdm,pixi,Pipfile}.lock',
      '{pyproject.toml,setup.cfg,Pipfile,uv.toml,pip.conf,pylock*.toml}',
      '{*requirements*,constraints*}.{txt,in}',
      'requirements/*.{txt,in}',
    ],
    settings: [
      '{pytest.ini,.pytest.ini,pytest.toml,.pytest.toml,tox.ini,noxfile.py,.coveragerc,pyvenv.cfg}',
      '/.python-version',
    ],
    loaded: ['{conftest,sitecustomize,usercustomize}{,.py,.*.so,.so}', '*.{pth,pyc}', '__pycache__'],
    tests: ['test_*.py', '*_test.py', 'conftest.py'],
    habits: ['tests.py', '/test.py'],
    hasSpecFolder: true,
  },
  go: { endings: ['go'], manifests: ['go.{mod,sum,work,work.sum}'], tests: ['*_test.go'] },
  rust: {
    endings: ['rs'],
    manifests: ['Cargo.{toml,lock}'],
    settings: [
      '{.cargo,rust-toolchain,rust-toolchain.toml,nextest.toml,clippy.toml,.clippy.toml,Cross.toml}',
      '/build.rs',
    ],
    // Away from a manifest, build.rs is a module like any other.
    loaders: [{ file: /(^|\/)Cargo\.toml$/, named: /^\s*build\s*=\s*["']([^"'\n]+)/gm, always: 'build.rs' }],
    habits: ['{tests,*_test,*_tests}.rs'],
  },
  jvm: {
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
  },
  ruby: {
    endings: ['rb'],
    manifests: ['{Gemfile,Gemfile.lock,gems.rb,gems.locked,*.gemspec}'],
    settings: [
      '{Rakefile,Rakefile.rb,rakelib,*.rake,.rspec,.rspec-local,.rspec_parallel,.bundle,.simplecov,cucumber.yml}',
      '/{.ruby-version,config/environments/test.rb}',
    ],
    loaded: ['minitest/*_plugin.rb'],
    loaders: [{ file: /(^|\/)\.rspec$/, named: /(?:^|\s)(?:--require|-r)[ =]*(\.\/\S+)/g }],
    tests: ['*_spec.rb'],
    habits: ['{*_test,test_*}.rb', '/test.rb', 'spec/**/*.rb', '*.feature', 'features/{step_definitions,support}/*.rb'],
    hasSpecFolder: true,
  },
  php: {
    endings: ['php'],
    manifests: ['composer.{json,lock}'],
    settings: ['{phpunit,.phpunit,phpspec,behat,codeception}{,.*}.{xml,yml}{,.dist}'],
    loaders: [{ file: /(^|\/)phpunit[\w.]*$/, named: /\bbootstrap\s*=\s*["']([^"'\n]+)/g }],
    habits: ['*{Test,Cest}.php', '*.phpt'],
    hasSpecFolder: true,
  },
  c: {
    endings: ['c', 'cc', 'cpp', 'cxx', 'h', 'hpp'],
    manifests: ['{conanfile.txt,conanfile.py,conan.lock,vcpkg.json}'],
    settings: [
      '{CMakeLists.txt,*.cmake,*.cmake.in,CMakePresets.json,CMakeUserPresets.json}',
      '{meson.build,meson.options,meson_options.txt,configure.ac,Makefile.am}',
    ],
    habits: ['{*_test,*_tests,*_unittest,test_*}.{c,cc,cpp,cxx}', '/{test,tests}.{c,cc,cpp}'],
  },
  dotnet: {
    endings: ['cs', 'fs', 'vb'],
    manifests: ['*.{csproj,fsproj,vbproj,sln,slnx}', '{nuget.config,packages.config,packages.lock.json}'],
    settings: [
      '{Directory.*.props,Directory.*.targets,Directory.Build.rsp,*.runsettings,xunit.runner.json}',
      '/global.json',
    ],
    habits: ['*{Test,Tests}.{cs,fs,vb}', '*.{Test,Tests,UnitTests,IntegrationTests}/**/*'],
  },
  swift: {
    endings: ['swift'],
    manifests: ['Package.{swift,resolved}'],
    settings: ['*.xctestplan'],
    habits: ['*Tests.swift'],
  },
  elixir: {
    endings: ['ex', 'exs', 'erl'],
    manifests: ['{mix.exs,mix.lock,rebar.config,rebar.lock}'],
    settings: ['config/test.exs'],
    habits: ['*_test.exs', '*_{SUITE,tests}.erl'],
  },
  dart: {
    endings: ['dart'],
    manifests: ['pubspec.{yaml,lock}'],
    settings: ['dart_test.yaml'],
    habits: ['*_test.dart'],
  },
  perl: {
    endings: ['pl', 'pm', 't'],
    manifests: ['{cpanfile,Makefile.PL,Build.PL,dist.ini}'],
    settings: ['.proverc'],
    habits: ['{t,xt}/**/*.{t,pl,pm}', '/t/**/*'],
  },
  haskell: { endings: ['hs'], manifests: ['{*.cabal,cabal.project,stack.yaml}'], settings: ['.hspec'] },
  zig: { endings: ['zig'], manifests: ['build.zig.zon'], settings: ['build.zig'] },
  lua: {
    endings: ['lua'],
    manifests: ['*.rockspec'],
    settings: ['.busted'],
    habits: ['*_spec.lua'],
    hasSpecFolder: true,
  },
  crystal: { endings: ['cr'], manifests: ['shard.{yml,lock}'], hasSpecFolder: true },
  shell: {
    endings: ['sh', 'bats'],
    settings: ['.shellspec'],
    habits: ['*.bats', '*_{test,spec}.sh'],
    hasSpecFolder: true,
  },
  bazel: { endings: ['bzl'], settings: ['{*.bazel,*.bzl,.bazelrc,.bazelversion}'] },
} satisfies Record<string, Language>;

export const EVERY_LANGUAGE: Language[] = Object.values(LANGUAGES);

/** All languages' paths of one kind, as globs from the root. */
export function pathsOf(kind: 'manifests' | 'settings' | 'loaded' | 'tests' | 'habits'): string[] {
  return EVERY_LANGUAGE.flatMap((language) => language[kind] ?? []).map((glob) =>
    glob.startsWith('/') ? glob.slice(1) : `**/${glob}`,
  );
}
