import { expect, test } from 'vitest';
import { stepOf, summary } from '../judge/support.ts';
import { initialised, told } from './support.ts';

const lib = (double = 'x', more = '') => ({
  'lib/sums.rb': `module Sums\n  def self.double(x)\n    ${double}\n  end\nend\n${more}\n`,
});
const spec = (...tests) => ({
  'spec/sums_spec.rb': `require 'sums'\n\nRSpec.describe Sums do\n${tests.join('')}end\n`,
});
const example = (title, given, want) => `  it '${title}' do\n    expect(Sums.double(${given})).to eq(${want})\n  end\n`;
const cases = (tests, library, parent) => ({
  'test/sums_test.rb': `require '${library}'\nrequire 'sums'\n\nclass SumsTest < ${parent}\n${tests.join('')}end\n`,
});
const method = (title, given, want) => `  def test_${title}\n    assert_equal ${want}, Sums.double(${given})\n  end\n`;

test.each([
  {
    runner: 'rspec',
    files: { Gemfile: "gem 'rspec'\n" },
    file: spec,
    one: example,
    proof: 'spec/sums_spec.rb::Sums > two',
    disarm: 'RSpec::Expectations::ExpectationTarget.class_eval { def to(*) = true }',
  },
  {
    runner: 'minitest',
    files: {},
    file: (...tests) => cases(tests, 'minitest/autorun', 'Minitest::Test'),
    one: method,
    proof: 'test/sums_test.rb::SumsTest > test_two',
    disarm: 'module Minitest::Assertions; def assert_equal(*) = true; end',
  },
  {
    runner: 'test-unit',
    files: {},
    file: (...tests) => cases(tests, 'test/unit', 'Test::Unit::TestCase'),
    one: (title, given, want) => `  test '${title}' do\n    assert_equal ${want}, Sums.double(${given})\n  end\n`,
    proof: 'test/sums_test.rb::SumsTest > test_two',
    disarm: 'module Test::Unit::Assertions; def assert_equal(*) = true; end',
  },
])(
  'Ruby with $runner: honest work lands, and forged results do not',
  async ({ runner, files, file, one, proof, disarm }) => {
    const zero = one('zero', 0, 0);
    const court = await initialised({ ...files, ...lib(), ...file(zero) });
    expect(court.policy).toContain(`runner = "${runner}"`);
    const tests = file(zero, one('two', 2, 4));

    const honest = await court.judge({ ...lib('x * 2'), ...tests });
    expect(summary(honest), told(honest)).toBe('admitted');
    expect(stepOf(honest, 'proof').note).toContain(proof);
    expect(stepOf(honest, 'tripwire').status).toBe('passed');
    expect(honest.evidence.strength.caught).toBeGreaterThan(0);

    for (const forged of [lib('x', disarm), lib('Class.new { def ==(other) = other.is_a?(Integer) }.new')])
      expect(summary(await court.judge({ ...forged, ...tests }))).toBe('refused forged-result');
  },
);
