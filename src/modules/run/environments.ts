import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Policy } from '../../kernel/policy/policy.ts';
import type { Project } from '../../kernel/project.ts';
import { isPrivateProgram } from '../../kernel/trust/programs.ts';
import { mayUseContainer } from '../../sandbox/choice.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { type HostTool, identifyTool } from '../../sandbox/tools.ts';
import { remembered } from '../../util/collections.ts';
import { AssayError } from '../../util/errors.ts';
import { findProgram } from '../../util/programs.ts';
import { hostPackages } from './host-packages.ts';
import type { Environment, RuntimeNeeds } from './runtime.ts';

export type SandboxPolicy = Pick<Policy, 'sandbox' | 'image'>;
type BareEnvironment = Omit<Environment, 'install'>;

/** Finds where modules run. Nothing here starts a sandbox, and each question is asked of the machine once. */
export class Environments {
  readonly #environments = new Map<string, Promise<Environment>>();
  readonly #tools = new Map<string, Promise<HostTool>>();
  readonly #images = new Map<string, Promise<BareEnvironment | undefined>>();
  #sandbox: Promise<Sandbox> | undefined;

  constructor(
    private readonly project: Project,
    private readonly policy: SandboxPolicy,
    sandbox?: Sandbox,
  ) {
    this.#sandbox = sandbox && Promise.resolve(sandbox);
  }

  /** By the policy in the user's folder. Most workspaces have none, and are spared loading its reader. */
  static async of(project: Project): Promise<Environments> {
    if (!existsSync(join(project.root, 'assay.toml'))) return new Environments(project, { sandbox: 'auto' });
    return new Environments(project, (await import('../../kernel/policy/working.ts')).workingPolicy(project.root));
  }

  for(needs: RuntimeNeeds): Promise<Environment> {
    const key = [needs.image, ...needs.programs].join('\0');
    return remembered(this.#environments, key, () => this.#find(needs));
  }

  /** The policy's own sandbox. */
  sandbox(): Promise<Sandbox> {
    this.#sandbox ??= import('../../sandbox/open.ts').then(({ openSandbox }) => openSandbox(this.project, this.policy));
    return this.#sandbox;
  }

  async #find(needs: RuntimeNeeds): Promise<Environment> {
    const place = await this.#place(needs);
    const install: Environment['install'] = async (manager, files, signal) =>
      (await import('./install.ts')).installPackages(this.project, place, manager, files, signal);
    return { ...place, install };
  }

  async #place({ image, programs }: RuntimeNeeds): Promise<BareEnvironment> {
    const own = image && (await remembered(this.#images, image, () => this.#onImage(image)));
    if (own) return own;
    const container = mayUseContainer(this.policy) ? await this.sandbox() : undefined;
    const digest = container?.identity.image;
    if (digest) return { runtime: { image: digest }, sandbox: async () => container, resolve: (command) => command };
    const tools = new Map<string, HostTool>();
    for (const name of programs)
      tools.set(name, await remembered(this.#tools, name, () => findTool(this.project, name)));
    const versions = Object.fromEntries([...tools].map(([name, { version }]) => [name, version]));
    const pythons = [...tools].filter(([name]) => /(^|\/)python[\d.]*$/.test(name)).map(([, { path }]) => path);
    const packages = pythons.length > 0 ? await hostPackages(pythons, this.project.memo) : undefined;
    return {
      runtime: { platform: `${process.platform}-${process.arch}`, tools: versions, packages },
      sandbox: () => this.sandbox(),
      resolve: ([program = '', ...rest]) => [tools.get(program)?.path ?? program, ...rest],
    };
  }

  async #onImage(image: string): Promise<BareEnvironment | undefined> {
    const found = await (await import('../../sandbox/container/images.ts')).findImage(image, this.project.memo);
    if (!found) return undefined;
    // By its id, since the name may be another image's by then.
    const open = async () => (await import('../../sandbox/open.ts')).openOn(found.engine, found.id, this.project);
    let sandbox: Promise<Sandbox> | undefined;
    return { runtime: { image: found.id }, sandbox: () => (sandbox ??= open()), resolve: (command) => command };
  }
}

async function findTool(project: Project, name: string): Promise<HostTool> {
  // Images have `python`; many hosts have only `python3`.
  const path = findProgram(name) ?? (name === 'python' ? findProgram('python3') : undefined);
  if (!path) {
    throw new AssayError('no-toolchain', `The module needs the program ${name}, which is not installed.`, {
      hint: 'Install it, or name an `image` that Docker or Podman has in toolchain.json.',
    });
  }
  // The module under judgement names it, and its sandbox could read it.
  if (isPrivateProgram(path)) {
    throw new AssayError('no-toolchain', `The module names the program ${name}, which is not on your PATH.`, {
      hint: 'If it may read and run that program, add its folder to PATH.',
    });
  }
  return identifyTool(name, path, { memo: project.memo, cwd: '/' });
}
