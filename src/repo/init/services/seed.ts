// The command that gives a project's database its tables.
import type { ProjectFiles } from '../../../languages/shared/setup-plan.ts';
import { inFolder, shellWord } from '../../../util/shell.ts';
import type { CiJob } from '../ci.ts';
import { within } from '../project-files.ts';
import type { FoundPlan } from '../projects.ts';
import { loginOf, type Server } from './servers.ts';

const MIGRATES =
  /migrat(e|ions?)\b|\bdb[:_ -](setup|init|push|prepare|seed|schema:load)\b|\balembic upgrade\b|\b(dbmate|goose)\b.* up\b|\bpsql\b.*(\s-f|<)/;
/** These make, undo or only look at migrations, or need what no sandbox has. */
const NOT_A_SEED =
  /\$\{\{|^(#|echo|sudo|docker|curl|wget)|\b(install|make-?migrations|generate|create|down|rollback|revert|undo|status|check|lint|dev)\b/;
/** In order of preference. */
const SCRIPTS = [
  'db:migrate:test',
  'migrate:test',
  'test:migrate',
  'db:migrate',
  'migrate',
  'migrate:up',
  'migrate:latest',
].concat([
  'migrate:deploy',
  'db:deploy',
  'migration:run',
  'db-migrate',
  'migrate-up',
  'db:setup',
  'db:init',
  'db:push',
]);

export const isSeed = (command: string) => MIGRATES.test(command) && !NOT_A_SEED.test(command);

/** What CI does is known to work. After that come the project's own scripts, and then its tools' usual commands. */
export function findSeed(files: ProjectFiles, plans: FoundPlan[], jobs: CiJob[]): string[] {
  const inCi = jobs.map(({ steps }) =>
    steps.flatMap(({ run, folder }) =>
      run
        .replaceAll('\\\n', ' ')
        .split(/\n|&&/)
        .map((line) => line.trim())
        .filter(isSeed)
        .map((line) => placed(folder, line)),
    ),
  );
  return inCi.find((commands) => commands.length > 0) ?? [...new Set(plans.flatMap((plan) => seedOf(files, plan)))];
}

function seedOf(files: ProjectFiles, { folder, checks, scripts = [], language }: FoundPlan): string[] {
  const beforeTests = checks.filter(({ run, runner }) => !runner && isSeed(run)).map(({ run }) => run);
  const fit = scripts.filter(({ commands }) => !commands.some((command) => /\bmigrate dev\b|^docker/.test(command)));
  const [script] = SCRIPTS.flatMap((wanted) => fit.filter(({ name }) => name === wanted));
  const usual = language.migrations?.find(([glob]) => within(files, folder).find(glob).length > 0)?.[1];
  const commands = beforeTests.length > 0 ? beforeTests : [script?.run ?? usual ?? []].flat();
  return commands.map((command) => placed(folder, command));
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
