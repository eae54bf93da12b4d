import type { Endpoints } from '@octokit/types';
import type { Policy } from '../kernel/policy/policy.ts';

export const MERGE_METHODS = ['squash', 'rebase', 'merge'] as const;
export type MergeMethod = (typeof MERGE_METHODS)[number];

type Rule = Endpoints['GET /repos/{owner}/{repo}/rules/branches/{branch}']['response']['data'][number];

/** What GitHub asks of a pull request to the target. */
export interface BranchRules {
  checks: string[];
  methods: MergeMethod[];
  hasMergeQueue: boolean;
}

/** Every ruleset applies, on top of what the repository and the branch's protection say. */
export function withRulesets({ checks, methods }: Omit<BranchRules, 'hasMergeQueue'>, rules: Rule[]): BranchRules {
  const required = rules.flatMap(
    (rule) => (rule.type === 'required_status_checks' && rule.parameters?.required_status_checks) || [],
  );
  return {
    checks: [...checks, ...required.map(({ context }) => context)],
    methods: methods.filter((method) => rules.every((rule) => allows(rule, method))),
    hasMergeQueue: rules.some(({ type }) => type === 'merge_queue'),
  };
}

function allows(rule: Rule, method: MergeMethod): boolean {
  if (rule.type === 'pull_request') return rule.parameters?.allowed_merge_methods?.includes(method) ?? true;
  // GitHub cannot sign the commits that it rebases.
  if (rule.type === 'required_signatures') return method !== 'rebase';
  return rule.type !== 'required_linear_history' || method !== 'merge';
}

/** How Assay merges under these rules, or why it does not. */
export function chooseMethod(
  { methods, hasMergeQueue }: BranchRules,
  { merge = methods[0] }: Policy['land'],
): MergeMethod | { why: string } {
  if (merge === 'never') return { why: 'It waits for a person to merge it.' };
  if (hasMergeQueue) return { why: "The branch requires GitHub's merge queue, so a person must add it to that." };
  if (merge && methods.includes(merge)) return merge;
  const allowed =
    methods.length > 0 ? `only by ${methods.join(' or ')}. Change \`merge\` under [land]` : 'by no method';
  return { why: `GitHub lets this branch be merged into ${allowed}.` };
}
