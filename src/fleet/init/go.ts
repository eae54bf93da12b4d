import { WORKDIR } from '../../sandbox/grant.ts';
import { type Plan, TOOLS_FOLDER } from './plan.ts';
import type { Survey } from './survey.ts';

const MODULE_CACHE = `${TOOLS_FOLDER}/go`;

export function planGo(survey: Survey): Plan | undefined {
  if (!survey.has('go.mod')) return undefined;
  const plan: Plan = { found: 'Go', checks: [{ name: 'test', run: 'go test ./...', runner: 'go' }] };
  if (!/^require\b/m.test(survey.read('go.mod')) || survey.has('vendor/modules.txt')) return plan;
  return {
    ...plan,
    install: { run: ['go mod download -modcacherw'], inputs: ['go.mod', 'go.sum'], outputs: [MODULE_CACHE] },
    env: { GOMODCACHE: `${WORKDIR}/${MODULE_CACHE}` },
  };
}
