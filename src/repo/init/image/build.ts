import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { withScratch } from '../../../kernel/scratch.ts';
import { type EngineName, installedEngines, type SandboxChoice } from '../../../sandbox/choice.ts';
import { AssayError } from '../../../util/errors.ts';
import { timeLimit } from '../../../util/timers.ts';

const ANSWER_SECONDS = 30;

/** The first of those that the policy allows which answers. */
export async function runningEngine({ sandbox }: SandboxChoice): Promise<EngineName | undefined> {
  for (const engine of installedEngines().filter((name) => sandbox === 'auto' || sandbox === name)) {
    const asked = promisify(execFile)(engine, ['version'], { signal: timeLimit(ANSWER_SECONDS) });
    if (await asked.then(Boolean, () => false)) return engine;
  }
  return undefined;
}

/** The build is given no folder, so it can copy nothing of the user's. It takes minutes, and shows its progress. */
export function buildImage(engine: EngineName, image: string, containerfile: string): Promise<void> {
  return withScratch('image', async (empty) => {
    const build = spawn(engine, ['build', '--tag', image, '--file', containerfile, empty], { stdio: ['ignore', 2, 2] });
    const [code] = await once(build, 'exit');
    if (code === 0) return;
    throw new AssayError('no-sandbox', `${engine} could not build the sandbox's image.`, {
      hint: `Its output is above. Fix the cause, or ${containerfile}, and run the command again.`,
    });
  });
}
