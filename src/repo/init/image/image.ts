// Where sandboxes are containers and the policy names no image, `init` makes one for this project.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { installCommandsOf } from '../../../agents/open.ts';
import { commandsOf, type Policy } from '../../../kernel/policy/policy.ts';
import { type Project, requireRepository } from '../../../kernel/project.ts';
import { isUncommitted } from '../../../kernel/target-name.ts';
import type { ImagePart, Language } from '../../../languages/language.ts';
import { allOf } from '../../../languages/languages.ts';
import { needsContainer, ownImage } from '../../../sandbox/choice.ts';
import { KINDS } from '../../../sandbox/services/kinds.ts';
import { writeAtomically } from '../../../util/files.ts';
import { programsIn } from '../../../util/shell.ts';
import { readProjectFiles } from '../project-files.ts';
import { findPlans } from '../projects.ts';
import { buildImage, runningEngine } from './build.ts';
import { containerfileOf, isSameContainerfile } from './containerfile.ts';

export const CONTAINERFILE = '.assay/Containerfile';
/** Packages with native code are compiled as they are installed. */
const COMPILERS = { packages: ['make', 'g++', 'pkg-config', 'procps'] };

export interface OwnImage {
  name: string;
  isFileNew: boolean;
  /** Where it was not built: what the user must run, and why. */
  next?: [command: string, purpose: string];
}

export async function prepareImage(project: Project, policy: Policy): Promise<OwnImage | undefined> {
  if (policy.image || !needsContainer(policy)) return undefined;
  const engine = await runningEngine(policy);
  // There, the fix is to install bubblewrap, as doctor says.
  if (!engine && process.platform === 'linux' && policy.sandbox === 'auto') return undefined;
  const [name, path] = [ownImage(project), join(project.root, CONTAINERFILE)];
  const own = containerfileOf(await partsFor(project, policy));
  const isFileNew = !existsSync(path);
  if (isFileNew) writeAtomically(path, own);
  if (!engine) return { name, isFileNew, next: ['assay init', 'again, once Docker or Podman is running'] };
  // A build has the network, so a clone's own instructions wait for the user's word.
  const isOwn = isSameContainerfile(readFileSync(path, 'utf8'), own);
  if (!isOwn && !(await isUncommitted(requireRepository(project), CONTAINERFILE))) {
    const command = `${engine} build -t ${name} - < ${CONTAINERFILE}`;
    return { name, isFileNew, next: [command, 'once you have read that file, which Assay did not write'] };
  }
  await buildImage(engine, name, path);
  return { name, isFileNew };
}

async function partsFor(project: Project, policy: Policy): Promise<ImagePart[]> {
  const files = await readProjectFiles(requireRepository(project));
  const detected = (await findPlans(files)).map(({ language }) => language);
  const words = programsIn(commandsOf(policy).join(' ')).map((word) => word.replace(/.*\//, ''));
  const isUsed = (language: Language) =>
    detected.includes(language) ||
    language.toolchain?.versions?.some(([named]) => words.some((word) => named.test(word)));
  const languages = allOf((language) => (isUsed(language) ? language.toolchain?.image : undefined));
  return [
    COMPILERS,
    ...(await Promise.all(languages.map((part) => (typeof part === 'function' ? part(files, words) : part)))),
    { packages: policy.service.flatMap(({ kind }) => (kind ? KINDS[kind].packages.apt : [])) },
    { lines: installCommandsOf(policy).map((command) => `RUN ${command}`) },
  ];
}
