import { POLICY_FORMAT } from '../../kernel/policy/policy.ts';
import type { PlannedCheck } from '../../languages/shared/setup-plan.ts';
import type { Placed } from './place.ts';
import type { Needs } from './services/services.ts';

const NO_CHECK = `# Tasks need a check, and none was found. For example:
# [[check]]
# name = "test"
# run = "make test"`;

export interface Draft extends Placed {
  target: string;
  agent: string;
  needs: Needs;
  /** Linters and the like that fail on the target, and the names of the checks that could not be tried there. */
  failing: PlannedCheck[];
  untried: string[];
}

type Values = Record<string, string | string[] | number | undefined>;

/** The text of a new assay.toml. */
export function draftPolicy(draft: Draft): string {
  const { target, agent, checks, failing, untried } = draft;
  const head = [
    '# How Assay tests work here. It uses the copy on the target branch, so commit your edits there.',
    `format = ${POLICY_FORMAT}`,
    `target = ${literal(target)}  # the branch that work lands on`,
    `agent = ${literal(agent)}  # claude, codex, or a name under [agents]`,
  ];
  const sections = [
    head.join('\n'),
    setupTable(draft),
    ...serviceTables(draft.needs),
    checks.length > 0
      ? `# Checks run with no network. With a \`runner\`, Assay reads the result of each test.\n${checkTables(checks)}`
      : NO_CHECK,
    failing.length > 0 &&
      `# These fail on ${literal(target)}, so they are left out.\n${checkTables(failing).replace(/^(?=.)/gm, '# ')}`,
    untried.length > 0 &&
      `# These could not be tried. Each must pass after a change only if it passed before.\n${table('[tests]', { known_failures: untried })}`,
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

function checkTables(checks: PlannedCheck[]): string {
  return checks
    .map(({ name, run, runner, report, env }) => table('[[check]]', { name, run, runner, report, ...variables(env) }))
    .join('\n\n');
}

function setupTable({ run, inputs, outputs, hosts, build, env, needs: { seed, ignored } }: Draft): string {
  const commands = { build: build.join(' && '), seed: seed.join(' && ') };
  const values = { run: run.join(' && '), inputs, outputs, hosts, ...commands, ...variables(env) };
  if ([...Object.values(values), ignored].every((value) => value.length === 0)) return '';
  return [
    ...(values.run
      ? [
          '# `run` installs dependencies, from your registries only. Assay keeps its `outputs` until its `inputs` change.',
        ]
      : []),
    table('[setup]', values),
    ...(ignored.length > 0
      ? [`# copy = ${literal(ignored)}  # if the tests need it. Agents could then read it too`]
      : []),
  ].join('\n');
}

function serviceTables({ servers, otherImages }: Needs): string[] {
  return [
    ...servers.map(({ name, kind, port, env }) => table('[[service]]', { name, kind, port, ...variables(env) })),
    ...otherImages.map(
      (image) =>
        `# CI also starts ${literal(image)}. If the tests need it, add a [[service]] with \`run\` and \`ready\`.`,
    ),
  ];
}

function variables(env: Record<string, string> = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [`env.${name}`, value]));
}

function table(header: string, values: Values): string {
  const lines = Object.entries(values).flatMap(([key, value]) =>
    typeof value === 'number' || value?.length ? [`${key} = ${literal(value)}`] : [],
  );
  return [header, ...lines].join('\n');
}

/** A JSON string is also a TOML string, once DEL is escaped. */
function literal(value: string | string[] | number): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
}
