import { conditionsOf, pathsIn } from '../formats/conformance.ts';
import { isFailingStep } from '../formats/expectations.ts';
import type { Story } from '../formats/scenarios.ts';
import { type CaseFailure, difference, valueAt } from '../run/cases.ts';
import { breach, type PathRoots, substitute } from '../run/conditions.ts';
import { failed, keeping, lineOf, type Stage } from './stage.ts';

export async function playStory(story: Story, stage: Stage): Promise<CaseFailure | undefined> {
  const { given, steps, failure } = story;
  const lines: string[] = [];
  let scope: PathRoots = { given, ...given };
  let out: unknown;
  let hasFailed = false;
  for (const [index, step] of steps.entries()) {
    const missing = missingFrom(step.in, scope);
    if (missing !== undefined) return failed(`step ${index + 1} needs ${missing}, which is not there`, lines);
    const input = substitute(step.in, scope);
    const result = await stage.call(step, input);
    lines.push(lineOf(step, input, result));
    if (result.kind === 'out') {
      [scope, out] = [keeping(scope, step, result.out), result.out];
      continue;
    }
    const isOwnError = result.kind === 'thrown' && result.code !== 'EUNCAUGHT';
    const hasCode = failure?.code === undefined ? isOwnError : result.code === failure.code;
    hasFailed = failure !== undefined && hasCode && isFailingStep(failure, step, index);
    if (hasFailed) break;
    return failed(`step ${index + 1}, ${step.node}.${step.op}, failed with ${result.code}`, lines, result);
  }
  if (failure && !hasFailed) return failed(`no step failed${failure.code ? ` with ${failure.code}` : ''}`, lines);
  const what = unmet(story, { out, ...scope });
  return what === undefined ? undefined : failed(what, lines);
}

export function missingFrom(template: unknown, scope: PathRoots): string | undefined {
  return pathsIn(template).find((path) => valueAt(scope, path) === undefined);
}

function unmet({ values, must }: Story, scope: PathRoots): string | undefined {
  const missing = missingFrom(
    values.map(({ value }) => value),
    scope,
  );
  if (missing !== undefined) return `it expects ${missing}, which is not there`;
  return [
    ...values.map(({ path, value }) => difference(substitute(value, scope), valueAt(scope, path), path)),
    ...conditionsOf({ must }).map((condition) => breach(condition, scope)),
  ].find(Boolean);
}
