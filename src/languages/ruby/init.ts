import { hostsIn } from '../shared/hosts.ts';
import { TOOLS_FOLDER, WORKDIR } from '../shared/places.ts';
import type { PlannedCheck, ProjectFiles, SetupPlan } from '../shared/setup-plan.ts';

const GEMS = `${TOOLS_FOLDER}/gems`;
const MINITEST_FILES = '{test,spec}/**/{*_test,test_*,*_spec,spec_*}.rb';
const ANY_FILES = ['{test,spec}/**/*.rb', 'test.rb'];
const DECLARES_TEST = /^\s*(def test_|(it|test) +["'])/m;

export function planRuby(checkout: ProjectFiles): SetupPlan | undefined {
  const [gemfile] = checkout.find('Gemfile', 'gems.rb');
  const checks = checksOf(checkout, gemfile ? 'bundle exec ' : '');
  if (checks.length === 0) return undefined;
  if (!gemfile) return { found: 'Ruby', checks };
  const text = checkout.read(gemfile);
  const sources = hostsIn(text, /\b(source|git:)[ (]*["']/);
  return {
    found: 'Bundler',
    checks,
    install: {
      // Gems that come with the installed Ruby need no download.
      run: [`mkdir -p ${GEMS}`, '{ bundle install --local >/dev/null 2>&1 || bundle install; }'],
      inputs: ['{Gemfile,Gemfile.lock,gems.rb,gems.locked,*.gemspec}'],
      outputs: [GEMS],
      // The index of a source may lie under its name.
      hosts: [...sources.flatMap((host) => [host, `*.${host}`]), ...(/\bgithub:/.test(text) ? ['github.com'] : [])],
    },
    path: [`${GEMS}/bin`],
    env: { GEM_HOME: `${WORKDIR}/${GEMS}` },
  };
}

function checksOf(checkout: ProjectFiles, exec: string): PlannedCheck[] {
  const isMinitest = checkout.mentions(/minitest|rails\/test_help|ActiveSupport::TestCase/i, ...ANY_FILES);
  const isTestUnit = checkout.mentions(/\bTest::Unit::TestCase\b/, 'test/**/*.rb', 'test.rb');
  const isRspec = checkout.has('.rspec') || checkout.mentions(/\bRSpec\b/, 'spec/**/*.rb');
  const hasSpecs = checkout.find('spec/**/*_spec.rb').length > 0;
  return [
    ...(hasSpecs && (isRspec || !isMinitest) ? [{ name: 'test', run: `${exec}rspec`, runner: 'rspec' }] : []),
    ...((isMinitest || isTestUnit) && (!isRspec || checkout.find('test/**/*.rb').length > 0)
      ? [{ name: 'test', run: minitestCommand(checkout, exec), runner: isMinitest ? 'minitest' : 'test-unit' }]
      : []),
  ];
}

function minitestCommand(checkout: ProjectFiles, exec: string): string {
  if (checkout.has('bin/rails') && checkout.has('config/application.rb')) return 'bin/rails test';
  if (/TestTask\.(new|create)(\(?\s*(:test\b|["']test["'])|\s*(do|\{|$))/m.test(checkout.read('Rakefile')))
    return `${exec}rake test`;
  // Tests may have no usual name, as in `test/test.rb`.
  const others = checkout.mentions(DECLARES_TEST, MINITEST_FILES)
    ? []
    : checkout.find(...ANY_FILES).filter((path) => /^[\w./-]+$/.test(path) && DECLARES_TEST.test(checkout.read(path)));
  const globs = [MINITEST_FILES, ...others].map((glob) => `"${glob}"`).join(', ');
  return `${exec}ruby -Ilib -Itest -Ispec -e 'Dir[${globs}].sort.each { |file| require "./#{file}" }'`;
}
