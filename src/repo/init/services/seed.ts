// The command that gives a project's database its tables.
import { posix } from 'node:path';
import type { ProjectFiles } from '../../../languages/shared/setup-plan.ts';
import { inFolder, shellWord } from '../../../util/shell.ts';
import type { CiJob } from '../ci.ts';
import { commandsOfStep } from '../commands.ts';
import { within } from '../project-files.ts';
import { ASIDE, type FoundPlan } from '../projects.ts';
import { loginOf, type Server } from './servers.ts';

const MIGRATES =
  /migrat(e|ions?)\b|\b(db|drizzle-kit)[:_ -](setup|init|push|prepare|seed|schema:load)\b|\balembic upgrade\b|\b(dbmate|goose)\b.* up\b|\bpsql\b.* -f/;
/** These make, undo, test or only look at migrations, or need what no sandbox has. */
const NOT_A_SEED =
  /\$CI\b|^(echo|sudo|docker|curl|wget)|\b(install|make-?migrations|generate|create|down|rollback|revert|undo|status|check|lint|dev)\b|test_|\.(test|spec)\./;
/** In order of preference. */
const SCRIPTS = [
  /^(db:)?migrate:test$|^test:migrate$/,
  /^(db[:-])?migrat(e|ions?)([:-](up|latest|deploy|run))?$/,
  /^db[:-](deploy|setup|init|push)$/,
];
const IN_CONTAINER = /^(docker|podman)([ -]compose)? exec( -[itT]+)* [\w.-]+ /;
const LOADS_TABLES = /^(psql|mysql|mariadb) .*(\bcreate table\b|(schema|tables|init|setup|structure)[\w-]*\.sql\b)/i;

export const isSeed = (command: string) => MIGRATES.test(command) && !NOT_A_SEED.test(command);

/** What CI does is known to work. After that come the project's own scripts, and then its tools' usual commands. */
export async function findSeed(files: ProjectFiles, plans: FoundPlan[], jobs: CiJob[]): Promise<string[]> {
  for (const { steps } of jobs) {
    const commands = (await Promise.all(steps.map(commandsOfStep))).flat().filter(({ run }) => isSeed(run));
    // Its test script may then add rows.
    if (commands.length > 0)
      return [...new Set([...commands.map(({ folder, run }) => placed(folder, run)), ...plans.flatMap(beforeTests)])];
  }
  return [
    ...new Set(plans.flatMap((plan) => scriptedSeed(plan) ?? usualSeed(files, plan) ?? loadedByClient(plan) ?? [])),
  ];
}

function beforeTests({ folder, checks, scripts = [] }: FoundPlan): string[] {
  const behind = (run: string) => scripts.find((script) => script.run === run)?.commands ?? [];
  return checks
    .filter(({ run, runner }) => !runner && [run, ...behind(run)].some(isSeed))
    .map(({ run }) => placed(folder, run));
}

function scriptedSeed(plan: FoundPlan): string[] | undefined {
  const { folder, scripts = [] } = plan;
  const fit = scripts.filter(({ commands }) => !commands.some((command) => /\bmigrate dev\b|^docker/.test(command)));
  const named = SCRIPTS.flatMap((wanted) => fit.filter(({ name }) => wanted.test(name))).slice(0, 1);
  return [beforeTests(plan), named.map(({ run }) => placed(folder, run))].find(({ length }) => length > 0);
}

/** In a workspace, the tool's files lie in one of its packages. */
function usualSeed(files: ProjectFiles, { folder, language }: FoundPlan): string | undefined {
  for (const depth of [0, 1, 2]) {
    for (const [glob, command] of language.migrations ?? []) {
      const paths = within(files, folder).find('*/'.repeat(depth) + glob);
      const places = paths.map((path) => posix.join(folder, ...path.split('/').slice(0, depth)));
      const place = places.find((each) => !ASIDE.test(each));
      if (place) return placed(place, command);
    }
  }
  return undefined;
}

/** A script that makes the tables with the database's own client. In a sandbox, that needs no container around it. */
function loadedByClient({ folder, scripts = [] }: FoundPlan): string | undefined {
  const commands = scripts.flatMap(({ commands }) => commands.map((command) => command.replace(IN_CONTAINER, '')));
  const found = commands.find((command) => LOADS_TABLES.test(command));
  return found && placed(folder, found);
}

const placed = (folder: string, command: string) => (folder === '.' ? command : `(${inFolder(folder, command)})`);

/** What its container would have run at its first start. */
export function firstScripts(server: Server): string[] {
  const { user, password, database } = loginOf(server);
  const client =
    server.kind === 'postgres'
      ? ['psql', '-q', '-v', 'ON_ERROR_STOP=1', '-U', user, database]
      : ['mysql', '-u', user, ...(password ? [`-p${password}`] : []), database];
  const command = client.filter(Boolean).map(shellWord).join(' ');
  return server.scripts.map((path) => `${command} < ${shellWord(path)}`);
}
