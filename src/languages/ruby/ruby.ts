import type { Language } from '../language.ts';

export const ruby: Language = {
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
  breakable: /\.rb$/,
  loading: { interpreters: /^ruby$/, syntaxCheckers: /^ruby$/, endings: ['.rb'] },
  toolchain: {
    programs: ['ruby'],
    versions: [[/^ruby$/], [/^(bundle|rake|rspec)$/, 'ruby']],
    managers: { rbenv: 'RBENV_ROOT' },
    variables: ['RBENV_VERSION'],
  },
};
