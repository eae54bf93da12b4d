import type { Project } from '../kernel/project.ts';
import { AssayError } from '../util/errors.ts';
import { openBubblewrap } from './bubblewrap/bubblewrap.ts';
import { type EngineName, installedEngines, mayUseContainer, ownImage, type SandboxChoice } from './choice.ts';
import { DEFAULT_LIMITS } from './grant.ts';
import { HiddenFolders } from './hidden-folders.ts';
import { runToEnd, type Sandbox } from './sandbox.ts';

/** The sandbox that the policy asks for. Where none can start, this or `start` throws the fix: nothing falls back to the host. */
export async function openSandbox(project: Project, policy: SandboxChoice): Promise<Sandbox> {
  const { sandbox: kind, image = ownImage(project) } = policy;
  if (kind === 'docker' || kind === 'podman') return openOn(kind, image, project);
  if (!mayUseContainer(policy)) return openBubblewrap(new HiddenFolders(project));
  const engines = installedEngines().map((engine) => () => openOn(engine, image, project));
  const found = await firstThatOpens([() => provenBubblewrap(project), ...engines]);
  if (!Array.isArray(found)) return found;
  // On a Mac, that bubblewrap is missing is no news.
  const telling = process.platform === 'linux' || engines.length === 0 ? found : found.slice(1);
  throw new AssayError('no-sandbox', telling.map(({ message }) => message).join('\n'), {
    hint: [...new Set(telling.flatMap(({ hint }) => hint ?? []))].join('\nOr: '),
  });
}

/** Or else why each could not. */
async function firstThatOpens(choices: (() => Promise<Sandbox>)[]): Promise<Sandbox | AssayError[]> {
  const failures: AssayError[] = [];
  for (const open of choices) {
    try {
      return await open();
    } catch (error) {
      if (!(error instanceof AssayError && error.code === 'no-sandbox')) throw error;
      failures.push(error);
    }
  }
  return failures;
}

async function provenBubblewrap(project: Project): Promise<Sandbox> {
  const sandbox = await openBubblewrap(new HiddenFolders(project));
  await runToEnd(sandbox, ['true'], { mounts: [], cwd: '/', env: {}, limits: DEFAULT_LIMITS });
  return sandbox;
}

/** A sandbox on an image that this engine has. No container starts yet. */
export async function openOn(engine: EngineName, image: string, project: Project): Promise<Sandbox> {
  const { openContainer } = await import('./container/container.ts');
  return openContainer(engine, image, new HiddenFolders(project));
}
