import type { Language } from '../language.ts';
import { HOOKS } from '../shared/places.ts';
import { type Runner, readJsonLinesLazily } from '../shared/runner.ts';

export const ruby = {
  endings: ['rb'],
  manifests: ['{Gemfile,Gemfile.lock,gems.rb,gems.locked,*.gemspec}'],
  fields: [
    { file: /\.gemspec$/, load: async () => (await import('./manifests.ts')).readGemspec },
    { file: /\/(Gemfile\.lock|gems\.locked)$/, load: async () => (await import('./manifests.ts')).readGemfileLock },
  ],
  settings: [
    '{Rakefile,Rakefile.rb,rakelib,*.rake,.rspec,.rspec-local,.rspec_parallel,.bundle,.simplecov,cucumber.yml}',
    '/{.ruby-version,config/environments/test.rb}',
  ],
  loaded: ['minitest/*_plugin.rb'],
  loaders: [{ file: /(^|\/)\.rspec$/, named: /(?:^|\s)(?:--require|-r)[ =]*(\.\/\S+)/g }],
  tests: ['*_spec.rb'],
  habits: ['{*_test,test_*}.rb', '/test.rb', 'spec/**/*.rb', '*.feature', 'features/{step_definitions,support}/*.rb'],
  hasSpecFolder: true,
  marker: ['Gemfile', 'gems.rb', '*.gemspec'],
  detect: async (files) => (await import('./init.ts')).planRuby(files),
  linters: /^(bundle exec |bin\/)?(rubocop|standardrb)\b/,
  checkOnly: [[/ (-[aAx]|--(auto-?correct[\w-]*|fix[\w-]*))(?= |$)/, '']],
  breakable: /\.rb$/,
  loading: { interpreters: /^ruby$/, syntaxCheckers: /^ruby$/, endings: ['.rb'] },
  migrations: [['db/{schema.rb,structure.sql}', 'RAILS_ENV=test bundle exec rake db:create db:schema:load']],
  toolchain: {
    image: { packages: ['ruby-full', 'bundler', 'libyaml-dev', 'libpq-dev'] },
    programs: ['ruby'],
    versions: [[/^ruby$/], [/^(bundle|rake|rspec)$/, 'ruby']],
    managers: { rbenv: 'RBENV_ROOT' },
    pin: { program: 'ruby', files: ['.ruby-version'], toolName: /^ruby$/, followedBy: /\/shims\// },
    variables: ['RBENV_VERSION'],
    // Where Debian's `gem install` puts them.
    userPackages: () => [{ prefix: '/var/lib', parts: ['gems'] }],
    registries: async (found) => (await import('./registries.ts')).addRegistries(found),
    setup: { fetches: /^[\s{]*(mkdir -p|bundle install)\b|^[\s}]*$/ },
  },
  runners: {
    rspec: {
      files: /_spec\.rb$/,
      tool: 'ruby',
      isForChecksOnly: true,
      assets: ['ruby-report.rb', 'rspec-hook.rb'],
      env: ({ SPEC_OPTS = '' }) => ({
        SPEC_OPTS: `${SPEC_OPTS} --require ${HOOKS}/rspec-hook.rb --format progress --format AssayFormatter --out /dev/null --no-fail-fast`,
      }),
      read: readJsonLinesLazily,
    },
    minitest: hooked('minitest-hook.rb'),
    'test-unit': hooked('test-unit-hook.rb'),
  },
  syntax: {
    title: 'Ruby',
    grammars: { '.rb': 'ruby' },
    outline: async () => (await import('./outline.ts')).outlineRuby,
    assertions: async () => (await import('./alter.ts')).readRuby,
    mutation: async () => (await import('./mutants.ts')).rules,
    skips: /\b(pending|xit|xdescribe|xcontext)\b/,
    sharesProcess: () => true,
  },
} satisfies Language;

function hooked(hook: string): Runner {
  return {
    files: /\.rb$/,
    tool: 'ruby',
    isForChecksOnly: true,
    assets: ['ruby-report.rb', hook],
    env: ({ RUBYOPT = '' }) => ({ RUBYOPT: `${RUBYOPT} -r${HOOKS}/${hook}` }),
    read: readJsonLinesLazily,
  };
}
