// What a project's tests need beside its packages: servers, their tables, and variables.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { ProjectFiles } from '../../../languages/shared/setup-plan.ts';
import { ciJobs } from '../ci.ts';
import type { Placed } from '../place.ts';
import { within } from '../project-files.ts';
import type { FoundPlan } from '../projects.ts';
import { composeContainers } from './compose.ts';
import { findSeed, firstScripts, isSeed } from './seed.ts';
import { findServers, kindOf, type Server } from './servers.ts';
import { usable, type Variables, variablesIn } from './variables.ts';

export interface Needs {
  servers: Server[];
  /** The images that CI starts and that Assay has no kind for. */
  otherImages: string[];
  seed: string[];
  env: Variables;
  /** Ignored files of variables, which only the user may hand out. */
  ignored: string[];
}

const PRIVATE_FILES = ['.env', '.env.test', '.env.test.local'];
const STARTS_CONTAINERS = /\b(docker|podman)[ -]compose\b/;

export function findNeeds(files: ProjectFiles, plans: FoundPlan[]): Needs {
  const folders = [...new Set(['.', ...plans.map(({ folder }) => folder)])];
  const jobs = ciJobs(files).filter(({ services }) => services.length > 0);
  const inCi = jobs.flatMap(({ services }) => services);
  // Where CI starts servers, those are the ones that the tests need.
  const containers = inCi.some(kindOf) ? inCi : composeContainers(files);
  const ofApplication = containers.filter(({ image }) => !image).flatMap(({ env }) => Object.entries(env));
  const [job] = jobs;
  const ofTests = job?.steps.filter(({ run }) => /test|spec/.test(run) || isSeed(run)).map(({ env }) => env) ?? [];
  const inFiles: Variables = Object.assign({}, ...folders.toReversed().map((each) => variablesIn(within(files, each))));
  const given = usable(Object.assign({}, inFiles, job?.env, ...ofTests));
  const variables = { ...usable(Object.fromEntries(ofApplication), inFiles), ...given };
  const servers = findServers(containers, variables, (name) => files.mentions(new RegExp(`\\b${name}\\b`), '**'));
  const databases = servers.filter(({ kind }) => kind !== 'redis');
  return {
    servers,
    otherImages: [...new Set(inCi.filter((each) => each.image && !kindOf(each)).map(({ image }) => image))],
    seed: databases.length > 0 ? [...databases.flatMap(firstScripts), ...findSeed(files, plans, jobs)] : [],
    env: Object.fromEntries(Object.entries(given).filter(([name]) => !servers.some(({ env }) => name in env))),
    ignored: folders
      .flatMap((folder) => PRIVATE_FILES.map((name) => posix.join(folder, name)))
      .filter((path) => !files.has(path) && existsSync(join(files.root, path))),
  };
}

/** Each run gets its servers started and seeded, so the steps of a test script that did so are left out. */
export function withNeeds<P extends Placed>(placed: P, needs: Needs): P {
  const isDone = (run: string) =>
    (needs.servers.length > 0 && STARTS_CONTAINERS.test(run)) || (needs.seed.length > 0 && isSeed(run));
  return {
    ...placed,
    env: { ...needs.env, ...placed.env },
    checks: placed.checks.filter(({ run, runner }) => runner || /\btest\b/.test(run) || !isDone(run)),
  };
}
