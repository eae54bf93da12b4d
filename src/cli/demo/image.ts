import { join } from 'node:path';
import { withScratch } from '../../kernel/scratch.ts';
import { buildImage, runningEngine } from '../../repo/init/image/build.ts';
import { containerfileOf } from '../../repo/init/image/containerfile.ts';
import { needsContainer } from '../../sandbox/choice.ts';
import { writeAtomically } from '../../util/files.ts';
import { printAside } from '../ui/output.ts';

const AUTO = { sandbox: 'auto' } as const;
const IMAGE = 'assay-demo';
let built: Promise<string | undefined> | undefined;

/** The image for a demo, where there is no bubblewrap. With no engine either, the first sandbox says what to install. */
export function demoImage(): Promise<string | undefined> {
  built ??= withScratch('demo', async (folder) => {
    const engine = needsContainer(AUTO) && (await runningEngine(AUTO));
    if (!engine) return undefined;
    printAside(`The sandbox here is a container. ${engine} builds its image, which needs the network the first time.`);
    writeAtomically(join(folder, 'Containerfile'), containerfileOf([]));
    await buildImage(engine, IMAGE, join(folder, 'Containerfile'));
    return IMAGE;
  });
  return built;
}
