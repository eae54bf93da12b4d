import { TOOLS_FOLDER, WORKDIR } from '../shared/places.ts';
import type { ProjectFiles, SetupPlan } from '../shared/setup-plan.ts';

const MODULE_CACHE = `${TOOLS_FOLDER}/go`;

export function planGo(checkout: ProjectFiles): SetupPlan | undefined {
  if (!checkout.has('go.mod')) return undefined;
  const check = { name: 'test', run: 'go test ./...', runner: 'go' };
  const plan: SetupPlan = { found: 'Go', checks: [check], leavesNested: true };
  if (checkout.has('vendor/modules.txt')) return plan;
  return {
    ...plan,
    install: {
      run: [`mkdir -p ${MODULE_CACHE}`, 'go mod download -modcacherw'],
      inputs: ['go.mod', 'go.sum'],
      outputs: [MODULE_CACHE],
    },
    env: { GOMODCACHE: `${WORKDIR}/${MODULE_CACHE}` },
  };
}
