// What a project's tests need beside its packages: servers, their tables, and variables.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { ProjectFiles } from '../../../languages/shared/setup-plan.ts';
import { type CiJob, type CiStep, ciJobs } from '../ci.ts';
import type { Placed } from '../place.ts';
import { within } from '../project-files.ts';
import type { FoundPlan } from '../projects.ts';
import { type Container, composeContainers } from './compose.ts';
import { startedByHand } from './docker-run.ts';
import { findSeed, firstScripts, isSeed } from './seed.ts';
import { findServers, kindOf, nameDatabases, type Server } from './servers.ts';
import { FOR_TESTS, usable, type Variables, variablesIn } from './variables.ts';

export interface Needs {
  servers: Server[];
  /** The images that CI starts and that Assay has no kind for. */
  otherImages: string[];
  seed: string[];
  env: Variables;
  /** Files of variables that git does not track, which only the user may hand out. */
  ignored: string[];
}

const PRIVATE_FILES = ['.env', '.env.test', '.env.test.local'];
const STARTS_CONTAINERS = /\b(docker|podman)[ -]compose\b.* (up|down)\b/;
const CREATES =
  /\bcreate database (?:if not exists )?[\\"`]*([a-z]\w*)|\bcreatedb(?: -[hpUOET] \S+| -\S+)* ([a-z]\w*)(?![\w$-])/gi;
const SERVER = /postgres|mysql|mariadb|redis|valkey/;

/** What is found goes into the policy, and so into a commit. Give it only files that are bound for one too. */
export async function findNeeds(files: ProjectFiles, plans: FoundPlan[]): Promise<Needs> {
  const folders = [...new Set(['.', ...plans.map(({ folder }) => folder)])];
  const inFiles = (globs: string[]): Variables =>
    Object.assign({}, ...folders.toReversed().map((folder) => variablesIn(within(files, folder), globs)));
  // The variables and migrations of a job lead to its own servers, so those with a known kind come first.
  const hasKind = (job: CiJob) => Number(containersOf(job).some(kindOf));
  const jobs = ciJobs(files)
    .filter((job) => containersOf(job).length > 0)
    .sort((a, b) => hasKind(b) - hasKind(a));
  const inCi = jobs.flatMap(containersOf);
  const inScripts = plans.flatMap(({ scripts = [] }) =>
    scripts.flatMap(({ commands }) => commands.flatMap(startedByHand)),
  );
  // Where CI starts servers, those are the ones that the tests need.
  const containers = inCi.some(kindOf) ? inCi : [...composeContainers(files), ...inScripts];
  const given = usable({ ...inFiles(FOR_TESTS), ...(jobs[0] && variablesOf(jobs[0])) });
  // Of these, only what leads to a server is taken.
  const ofApplication = Object.assign({}, ...containers.filter(({ image }) => !image).map(({ env }) => env));
  const variables = { ...usable(ofApplication, given), ...usable(inFiles(['.env'])), ...given };
  const servers = findServers(containers, variables, (name) => files.mentions(new RegExp(`\\b${name}\\b`), '**'));
  const databases = servers.filter(({ kind }) => kind !== 'redis');
  for (const server of databases) nameDatabases(server, jobs.flatMap(createdIn));
  return {
    servers,
    otherImages: [...new Set(inCi.filter((each) => each.image && !kindOf(each)).map(({ image }) => image))],
    seed: databases.length > 0 ? [...databases.flatMap(firstScripts), ...(await findSeed(files, plans, jobs))] : [],
    env: Object.fromEntries(Object.entries(given).filter(([name]) => !servers.some(({ env }) => name in env))),
    ignored: folders
      .flatMap((folder) => PRIVATE_FILES.map((name) => posix.join(folder, name)))
      .filter((path) => !files.has(path) && existsSync(join(files.root, path))),
  };
}

function containersOf({ services, steps }: CiJob): Container[] {
  return [...services, ...steps.flatMap(startedBy)];
}

/** A step may start a server too: by an action, with `docker run`, or as one of the runner's own. */
function startedBy({ uses = '', run, with: inputs = {} }: CiStep): Container[] {
  const [name] =
    SERVER.exec(
      uses.replace(/\bpg\b/, 'postgres') || (/\b(systemctl start|service \S+ start)\b.*/.exec(run)?.[0] ?? ''),
    ) ?? [];
  const named = Object.entries(inputs).flatMap(([key, value]) => {
    const part = /(root.password|user(name)?|password|database|db)$/.exec(key)?.[0];
    return part ? [[`${name}_${part}`.toUpperCase().replace(/\W/g, '_'), value]] : [];
  });
  return name ? [{ name, image: name, env: Object.fromEntries(named), ports: [] }] : startedByHand(run);
}

function createdIn({ steps }: CiJob): string[] {
  return steps.flatMap(({ run }) => [...run.matchAll(CREATES)].map(([, bySql, byProgram]) => bySql ?? byProgram ?? ''));
}

function variablesOf({ env, steps }: CiJob): Variables {
  return Object.assign(
    {},
    env,
    ...steps.filter(({ run }) => /test|spec/.test(run) || isSeed(run)).map(({ env }) => env),
  );
}

/** Each run gets its servers started and seeded, so the steps of a test script that did so are left out. */
export function withNeeds<P extends Placed>(placed: P, { servers, seed, env }: Needs): P {
  const isSeeding = (run: string) => seed.some((each) => each === run || each === `(${run})` || isSeed(run));
  const starts = (run: string) => STARTS_CONTAINERS.test(run) || startedByHand(run).some(kindOf);
  const isDone = (run: string) => isSeeding(run) || (servers.length > 0 && starts(run));
  const checks = placed.checks.filter(({ name, run, runner }) => runner || name === 'test' || !isDone(run));
  return { ...placed, env: { ...env, ...placed.env }, checks };
}
