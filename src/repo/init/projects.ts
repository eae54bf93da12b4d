// Which folders of a repository hold a project, and in which language.

import { posix } from 'node:path';
import type { Language } from '../../languages/language.ts';
import { allOf, pathsOf } from '../../languages/languages.ts';
import type { ProjectFiles, SetupPlan } from '../../languages/shared/setup-plan.ts';
import { AssayError } from '../../util/errors.ts';
import { isBelow } from '../../util/globs.ts';
import type { FolderCheck } from './place.ts';
import { within } from './project-files.ts';

export interface FoundPlan extends SetupPlan {
  /** The root is `.`. */
  folder: string;
  language: Language;
  checks: FolderCheck[];
}

const DEEPEST = 3;
/** A project in one of these is no part of the product. */
export const ASIDE =
  /(^|\/)([._][^/]+|(docs?|documentation|website|(\w+[-_])?(examples?|samples?|templates?|fixtures?)|demos?|playgrounds?|bench(marks?)?|(\w+[-_])?tests?|testdata|spec|e2e|vendor|third[-_]party|external|deps|contrib|scripts?|hack))(\/|$)|[{$]/i;

const markersOf = ({ marker }: Language) => [marker ?? []].flat();
const hasRunner = ({ checks }: SetupPlan) => checks.some(({ runner }) => runner);

/** The root's first. */
export async function findPlans(files: ProjectFiles): Promise<FoundPlan[]> {
  const found = (await Promise.all(allOf((language) => (language.detect ? plansIn(files, language) : [])))).flat();
  const isTested = ({ folder }: FoundPlan) =>
    found.some((other) => other.checks.length > 0 && (isBelow(folder, other.folder) || isBelow(other.folder, folder)));
  const withFirst = ({ first, ...plan }: FoundPlan): FoundPlan =>
    first && !isTested(plan) && !hasTests(files, plan.folder)
      ? { ...plan, found: `${plan.found} (no test yet)`, checks: [first] }
      : plan;
  return found.map(withFirst).sort((a, b) => depthOf(a.folder) - depthOf(b.folder));
}

function hasTests(files: ProjectFiles, folder: string): boolean {
  return within(files, folder).mentions(/\(/, ...pathsOf('tests'), '**/{test,tests,__tests__}');
}

async function plansIn(files: ProjectFiles, language: Language): Promise<FoundPlan[]> {
  const marked = files.find(...markersOf(language).map((marker) => `**/${marker}`)).map(posix.dirname);
  const folders = [...new Set(marked)]
    .filter((folder) => depthOf(folder) <= DEEPEST && !ASIDE.test(folder))
    .sort((a, b) => depthOf(a) - depthOf(b));
  const plans: FoundPlan[] = [];
  for (const folder of folders) {
    const outer = plans.filter((plan) => isBelow(folder, plan.folder));
    if (outer.some((plan) => hasRunner(plan) && !plan.leavesNested)) continue;
    const plan = await planAt(files, folder, language);
    if (plan && (outer.length === 0 || (hasRunner(plan) && hasTests(files, folder)))) plans.push(plan);
  }
  // Some projects have tests and no manifest.
  const bare = plans.length === 0 && !folders.includes('.') && (await planAt(files, '.', language));
  return bare ? [bare] : plans;
}

async function planAt(all: ProjectFiles, folder: string, language: Language): Promise<FoundPlan | undefined> {
  const files = within(all, folder);
  const isOthers = files.find(...allOf((other) => (other === language ? [] : markersOf(other)))).length > 0;
  try {
    const plan = await language.detect?.(files, isOthers);
    return plan && { ...plan, folder, language };
  } catch (cause) {
    if (folder === '.' || !(cause instanceof AssayError)) throw cause;
    throw new AssayError(cause.code, `${folder}/${cause.message}`, { hint: cause.hint, cause });
  }
}

function depthOf(folder: string): number {
  return folder === '.' ? 0 : folder.split('/').length;
}
