import { POLICY_FORMAT } from '../../kernel/policy/policy.ts';
import type { PlannedCheck, SetupPlan } from '../../languages/shared/setup-plan.ts';
import { WORKDIR } from '../../sandbox/grant.ts';

const NO_CHECK = `# Tasks need a check, and none was found. For example:
# [[check]]
# name = "test"
# run = "make test"`;

/** The text of a new assay.toml. */
export function draftPolicy(target: string, agent: string, plans: SetupPlan[]): string {
  const checks = uniquelyNamed(plans.flatMap((plan) => plan.checks));
  const head = [
    '# How Assay judges work here. It counts as the target branch has it, so no agent can change its own judge.',
    `format = ${POLICY_FORMAT}`,
    `target = ${literal(target)}  # the branch that work lands on`,
    `agent = ${literal(agent)}  # claude, codex, or a name under [agents]`,
  ];
  const tables = checks.map((check) => table('[[check]]', { ...check }));
  const sections = [
    head.join('\n'),
    setupTable(plans),
    checks.length > 0
      ? `# Checks run with no network. With a \`runner\`, each test is read by name.\n${tables.join('\n\n')}`
      : NO_CHECK,
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

function setupTable(plans: SetupPlan[]): string {
  const all = (pick: (plan: SetupPlan) => string[] | undefined) => plans.flatMap((plan) => pick(plan) ?? []);
  const folders = all(({ path }) => path).map((folder) => `${WORKDIR}/${folder}`);
  const variables = [
    ...(folders.length > 0 ? [['PATH', [...folders, '$PATH'].join(':')]] : []),
    ...plans.flatMap(({ env = {} }) => Object.entries(env)),
  ];
  const run = all(({ install }) => install?.run).join(' && ');
  const values = {
    run,
    inputs: all(({ install }) => install?.inputs),
    outputs: all(({ install }) => install?.outputs),
    hosts: all(({ install }) => install?.hosts),
    build: all(({ build }) => build).join(' && '),
    ...Object.fromEntries(variables.map(([name, value]) => [`env.${name}`, value])),
  };
  if (Object.values(values).every((value) => value.length === 0)) return '';
  const comment = '# `run` reaches only your registries. Its `outputs` are kept until its `inputs` change.\n';
  return (run ? comment : '') + table('[setup]', values);
}

function uniquelyNamed(checks: PlannedCheck[]): PlannedCheck[] {
  const taken = new Set<string>();
  return checks.map((check) => {
    let name = taken.has(check.name) && check.runner ? check.runner : check.name;
    for (let count = 2; taken.has(name); count++) name = `${check.name}-${count}`;
    taken.add(name);
    return { ...check, name };
  });
}

function table(header: string, values: Record<string, string | string[] | undefined>): string {
  const lines = Object.entries(values).flatMap(([key, value]) => (value?.length ? [`${key} = ${literal(value)}`] : []));
  return [header, ...lines].join('\n');
}

/** A JSON string is also a TOML string, once DEL is escaped. */
function literal(value: string | string[]): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
}
