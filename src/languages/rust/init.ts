import { hostsIn } from '../shared/hosts.ts';
import { TOOLS_FOLDER, WORKDIR } from '../shared/places.ts';
import type { ProjectFiles, SetupPlan } from '../shared/setup-plan.ts';

const HOME = `${TOOLS_FOLDER}/cargo`;

export function planRust(checkout: ProjectFiles): SetupPlan | undefined {
  if (!checkout.has('Cargo.toml')) return undefined;
  const run = /^\[workspace\b/m.test(checkout.read('Cargo.toml')) ? 'cargo test --workspace' : 'cargo test';
  const plan: SetupPlan = { found: 'Cargo', checks: [{ name: 'test', run, runner: 'cargo' }] };
  if (checkout.mentions(/^directory\s*=/m, '.cargo/config{,.toml}')) return plan;
  // Vendored crates are the same whichever mirror the user's own settings name.
  const vendor = `CARGO_HOME=~/.cargo cargo vendor --respect-source-config ${WORKDIR}/${HOME}/vendor > ${HOME}/config.toml`;
  const hosts = checkout.find('**/Cargo.toml').flatMap((path) => hostsIn(checkout.read(path), /\bgit\s*=\s*"/));
  return {
    ...plan,
    install: { run: [`mkdir -p ${HOME}`, vendor], inputs: ['**/Cargo.toml', 'Cargo.lock'], outputs: [HOME], hosts },
    env: { CARGO_HOME: `${WORKDIR}/${HOME}` },
  };
}
