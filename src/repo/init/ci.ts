// The jobs of a repository's CI, on GitHub and its kin, GitLab, CircleCI and Travis. What cannot be read is passed over.
import { posix } from 'node:path';
import { parse } from 'yaml';
import * as z from 'zod/mini';
import type { ProjectFiles } from '../../languages/shared/setup-plan.ts';
import { orElse } from '../../util/errors.ts';

type Variables = Record<string, string>;

export interface CiJob {
  env: Variables;
  services: { name: string; image: string; env: Variables; ports: string[] }[];
  steps: CiStep[];
}

export interface CiStep {
  /** A shell script, or else the action that it `uses`, `with` these inputs. */
  run: string;
  uses?: string;
  with?: Variables;
  folder: string;
  env: Variables;
  /** CI stays green when it fails. */
  mayFail?: boolean;
}

const text = z.catch(z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform(String)), '');
const listOf = <Item extends z.ZodMiniType>(item: Item) =>
  z.pipe(
    z.transform((value: unknown): unknown => [value ?? []].flat(Infinity)),
    z.array(item),
  );
const tableOf = <Item extends z.ZodMiniType>(item: Item) => z.catch(z.record(z.string(), item), {});
/** A bare text stands for the key `short`. */
const shaped = <Shape extends z.core.$ZodLooseShape>(shape: Shape, short = '') =>
  z.pipe(
    z.transform((value: unknown): unknown =>
      value && typeof value === 'object' && !Array.isArray(value) ? value : { [short]: value },
    ),
    z.object(shape),
  );
const variables = tableOf(text);

const defaults = shaped({ run: shaped({ 'working-directory': text }) });
const github = shaped({
  env: variables,
  defaults,
  jobs: tableOf(
    shaped({
      env: variables,
      defaults,
      'continue-on-error': text,
      uses: text,
      with: variables,
      services: tableOf(shaped({ image: text, env: variables, ports: listOf(text) }, 'image')),
      steps: listOf(
        shaped({
          run: text,
          uses: text,
          with: variables,
          env: variables,
          'working-directory': text,
          'continue-on-error': text,
        }),
      ),
    }),
  ),
});
const gitlabJob = shaped({
  variables,
  allow_failure: text,
  services: listOf(shaped({ name: text, alias: text, variables }, 'name')),
  before_script: listOf(text),
  script: listOf(text),
});
const circle = shaped({
  jobs: tableOf(
    shaped({
      environment: variables,
      docker: listOf(shaped({ image: text, name: text, environment: variables })),
      steps: listOf(
        shaped({ run: shaped({ command: text, working_directory: text, environment: variables }, 'command') }),
      ),
    }),
  ),
});
const travis = shaped({
  services: listOf(text),
  addons: tableOf(z.unknown()),
  env: shaped({ global: listOf(text), jobs: listOf(text), matrix: listOf(text) }, 'jobs'),
  before_script: listOf(text),
  script: listOf(text),
});

const READERS: [glob: string, read: (document: unknown, files: ProjectFiles) => CiJob[]][] = [
  ['.{github,gitea,forgejo}/workflows/*.{yml,yaml}', githubJobs],
  ['.gitlab-ci.yml', gitlabJobs],
  ['.circleci/config.yml', circleJobs],
  ['.travis.yml', travisJobs],
];

export function ciJobs(files: ProjectFiles): CiJob[] {
  const documentAt = (path: string) => parse(files.read(path), { merge: true, logLevel: 'error' });
  return READERS.flatMap(([glob, read]) =>
    files.find(glob).flatMap((path) => orElse(() => read(documentAt(path), files), [])),
  );
}

function githubJobs(document: unknown): CiJob[] {
  const workflow = github.parse(document);
  return Object.values(workflow.jobs).map((job) => ({
    env: { ...workflow.env, ...job.env },
    services: Object.entries(job.services).map(([name, service]) => ({ name, ...service })),
    // A job that calls another workflow is read as one action.
    steps: (job.uses ? [{ ...job, run: '', 'working-directory': '' }] : job.steps).map((step) => {
      const places = step.uses ? [step.with] : [step, job.defaults.run, workflow.defaults.run];
      const folder = posix.join(places.map((place) => place['working-directory']).find(Boolean) ?? '', '.');
      const mayFail = [job, step].some((each) => each['continue-on-error'] === 'true');
      return { run: step.run, uses: step.uses, with: step.with, env: step.env, folder, mayFail };
    }),
  }));
}

function gitlabJobs(document: unknown): CiJob[] {
  const top = gitlabJob.parse(document);
  const { default: shared, ...jobs } = tableOf(gitlabJob).parse(document);
  return Object.values(jobs)
    .filter(({ script }) => script.length > 0)
    .map((job) => {
      const inherited = <Key extends 'services' | 'before_script'>(key: Key) =>
        ([job, shared].find((each) => each?.[key].length) ?? top)[key];
      const run = [...inherited('before_script'), ...job.script].join('\n');
      return {
        env: { ...top.variables, ...job.variables },
        services: inherited('services').map(({ name, alias, variables }) => serviceOf(name, alias, variables)),
        steps: [{ run, folder: '.', env: {}, mayFail: job.allow_failure === 'true' }],
      };
    });
}

function circleJobs(document: unknown): CiJob[] {
  return Object.values(circle.parse(document).jobs).map(({ environment, docker: [own, ...beside], steps }) => ({
    env: { ...own?.environment, ...environment },
    services: beside.map(({ image, name, environment }) => serviceOf(image, name, environment)),
    steps: steps.map(({ run }) => ({
      run: run.command,
      folder: posix.join(run.working_directory, '.'),
      env: run.environment,
    })),
  }));
}

/** Its first job stands for the others. A project that has moved to another CI may have left this file behind. */
function travisJobs(document: unknown, files: ProjectFiles): CiJob[] {
  if (READERS.some(([glob, read]) => read !== travisJobs && files.find(glob).length > 0)) return [];
  const { services, addons, env, before_script, script } = travis.parse(document);
  const servers = [...services, ...Object.keys(addons).filter((name) => /^(postgresql|mariadb)$/.test(name))];
  const pairs = [...env.global, env.jobs[0] ?? env.matrix[0]].join(' ').matchAll(/(\w+)=(?:"(.*?)"|'(.*?)'|(\S*))/g);
  return [
    {
      env: Object.fromEntries([...pairs].map(([, name, ...forms]) => [name, forms.join('')])),
      services: servers
        .filter((name) => !/^(docker|xvfb)$/.test(name))
        .map((name) => serviceOf(name.replace('-server', ''), '', {})),
      steps: [...before_script, ...script].map((run) => ({ run, folder: '.', env: {} })),
    },
  ];
}

function serviceOf(image: string, name: string, env: Variables): CiJob['services'][number] {
  return { name: name || posix.basename(image).replace(/[:@].*/, ''), image, env, ports: [] };
}
