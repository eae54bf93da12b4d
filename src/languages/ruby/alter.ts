import type { TestFile } from '../shared/alter-plan.ts';
import { failAtEnd, probesFor } from '../shared/fail-at-end.ts';
import { partsOf, type Rewrite, rewriting } from '../shared/rewrite.ts';
import { type Salt, wrongNumber } from '../shared/salt.ts';
import type { SyntaxNode } from '../syntax.ts';
import { argumentsOf, methodOf, outlineRuby } from './outline.ts';

const ASSERTIONS = [
  'assert_equal(1, 2)',
  'assert(false)',
  'refute(true)',
  'assert_nil(1)',
  'assert_match(/a/, "b")',
  'assert_raises(IOError) {}',
  'assert_raise(IOError) {}',
  'assert_true(false)',
  'assert_false(true)',
  'assert_includes([], 1)',
  'assert_empty([1])',
  'assert_in_delta(1, 2, 0.1)',
  'assert_kind_of(String, 1)',
  'assert_instance_of(String, 1)',
  'assert_same(1, 2)',
  'refute_equal(1, 1)',
  'refute_nil(nil)',
];
const EXPECTATIONS = ['must_equal(2)', 'must_be_nil'];
const MATCHERS = [
  'eq(2)',
  'eql(2)',
  'be(2)',
  'be_nil',
  'be_falsey',
  'match(2)',
  'be_a(String)',
  'match_array([2])',
  'contain_exactly(2)',
];

export function readRuby(root: SyntaxNode, source: string, salt: Salt): TestFile {
  const [first] = partsOf(root);
  const watcher = `::W${salt.word}`;
  const probes = [
    ...probesFor(source, ASSERTIONS),
    ...probesFor(source, EXPECTATIONS).map((probe) => `_(1).${probe}`),
    ...(/\.(to|not_to)\b/.test(source) ? probesFor(source, MATCHERS) : []).map((probe) => `expect(1).to ${probe}`),
  ];
  const ending = `; end; ensure; ${watcher}.finish(${probes.map((probe) => `-> { ${probe} }`).join(', ')}) unless $!; end; `;
  const calls = root.descendantsOfType('call');
  return failAtEnd(root, source, outlineRuby(root), {
    bodies: ['method', 'do_block', 'block'],
    failing(holder) {
      const [body, end] = [holder.childForFieldName('body'), holder.lastChild];
      if (!body || !end || !/^(end|\})$/.test(end.type)) return undefined;
      return [rewriting(body, (code) => `begin; begin; ${code}`), rewriting(end, `\n${ending}${end.text}`)];
    },
    rewrites: [
      ...(first ? [rewriting(first, (code) => `${watcherNamed(watcher, salt.word)}; ${code}`)] : []),
      ...calls.flatMap((call) => comparedTwice(call, watcher, salt) ?? []),
    ],
    hasUnseenTests: /\b(it_behaves_like|it_should_behave_like|include_examples|define_method)\b/.test(source),
  });
}

/** The last probe is made once more and not caught, since RSpec may be set to gather failures without raising them. */
function watcherNamed(name: string, word: string): string {
  const held = `raise(Exception, "${word}?")`;
  const raising =
    'defined?(RSpec::Support) ? RSpec::Support.with_failure_notifier(proc { |error| raise error }, &probe) : probe.call';
  return [
    `module ${name}`,
    `def self.fails?(probe) ${raising}; false; rescue Exception; true; end`,
    `def self.finish(*probes) ${held} unless probes.all? { |probe| fails?(probe) }; probes.empty? ? raise("${word}") : probes.last.call; end`,
    'def self.equal_to?(value, other) true.equal?(value == other); rescue Exception; false; end',
    `def self.seen(value, *others) ${held} if others.all? { |other| equal_to?(value, other) }; value; end`,
    'end',
  ].join('; ');
}

/** No honest value equals both the literal that is expected and another, or else an object that it has never met. */
function comparedTwice(call: SyntaxNode, watcher: string, salt: Salt): Rewrite | undefined {
  const [expected, actual] = comparedIn(call);
  if (!expected || !actual || /^(pair|\w+_argument)$/.test(actual.type)) return undefined;
  const wrong =
    expected.type === 'integer'
      ? wrongNumber(expected.text, salt)
      : /^(["'])[^#\\]*\1$/.test(expected.text) && `"${salt.word}"`;
  const others = wrong ? `${expected.text}, ${wrong}` : '::Object.new';
  return rewriting(actual, (code) => `${watcher}.seen((${code}), ${others})`);
}

/** The expected value and the actual one. */
function comparedIn(call: SyntaxNode): (SyntaxNode | undefined)[] {
  const [method, given] = [methodOf(call), argumentsOf(call)];
  const [[first], [subject]] = [given, argumentsOf(call.childForFieldName('receiver') ?? undefined)];
  if (method === 'assert_equal') return given;
  if (method === 'must_equal') return [first, subject];
  return method === 'to' && first && methodOf(first) === 'eq' ? [argumentsOf(first)[0], subject] : [];
}
