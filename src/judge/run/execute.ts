import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withScratch } from '../../kernel/scratch.ts';
import { type KnownRunner, RUNNER } from '../../languages/runners.ts';
import { HOOKS, REPORTS } from '../../languages/shared/places.ts';
import type { ReadReport, ReportEntry } from '../../languages/shared/report.ts';
import { lastTriesAcross, lastTriesWithin } from '../../languages/shared/retries.ts';
import type { Runner } from '../../languages/shared/runner.ts';
import { Sources } from '../../languages/shared/sources.ts';
import type { Grant } from '../../sandbox/grant.ts';
import { findFiles, readAllLeft } from '../../sandbox/left.ts';
import { succeeded } from '../../sandbox/sandbox.ts';
import { assetPath } from '../../util/assets.ts';
import { messageOf } from '../../util/errors.ts';
import { decodeText } from '../../util/files.ts';
import { matchGlobs } from '../../util/globs.ts';
import { shellWord } from '../../util/shell.ts';
import type { JudgeContext } from '../verdict.ts';
import { runWithRoom } from './disk.ts';
import { type Run, runOf } from './results.ts';

const MAX_REPORT_BYTES = 128 * 2 ** 20;

export interface Execution {
  name: string;
  command: string[];
  runner?: KnownRunner;
  /** JUnit files that the command writes into the tree, as a glob. */
  report?: string;
  /** The folder that the grant mounts as the tree, and the tree's files. */
  folder: string;
  sources: Sources;
  grant: Grant;
}

/** Call this before anything runs in the folder: afterwards its files could be links to anywhere. */
export function sourcesIn(folder: string, paths: string[], runner: KnownRunner | undefined, start?: string): Sources {
  const isNeeded = runner && RUNNER[runner].sources;
  const needed = isNeeded ? findFiles(folder, (path) => isNeeded.test(path)) : [];
  const texts = new Map(needed.map((path) => [path, readFileSync(join(folder, path), 'utf8')]));
  return new Sources(paths, (path) => texts.get(path) ?? '', start);
}

/** Runs one test command in a sandbox, and reads its results per test. */
export async function execute(
  execution: Execution,
  context: Pick<JudgeContext, 'sandbox' | 'signal' | 'hide'>,
): Promise<Run> {
  const { name, command, folder, grant } = execution;
  const start = (argv: string[], granted: Grant) => runWithRoom(context, argv, granted);
  if (!execution.runner) return runOf(name, await start(command, grant));

  const runner = RUNNER[execution.runner];
  const report = execution.report ?? runner.report;
  const readFile = execution.report && !runner.report ? RUNNER.junit.read : runner.read;
  const isReport = matchGlobs(report ? [report] : []);
  // A report that came with the tree is a claim.
  if (report) for (const path of findFiles(folder, isReport)) rmSync(join(folder, path));
  return withScratch('hooks', async (hooks) => {
    const finished = await start(hookedCommand(command, runner), hookedGrant(grant, runner, hooks));
    try {
      if (runner.readsOutput && !report)
        return runOf(name, finished, await runner.read(finished.stdout, execution.sources));
      const reports = report
        ? await readReports(folder, findFiles(folder, isReport), readFile, execution.sources)
        : await readReports(join(hooks, 'out'), findFiles(join(hooks, 'out'), Boolean), runner.read, execution.sources);
      const lastTries = () => (report ? reports.flatMap(lastTriesWithin) : lastTriesAcross(reports));
      const entries = succeeded(finished.ending) ? lastTries() : reports.flat();
      const annotated = runner.annotate?.(entries, finished.stdout) ?? entries;
      return runOf(name, finished, context.hide ? annotated.map(hiding(context.hide)) : annotated);
    } catch (error) {
      return { ...runOf(name, finished), unread: messageOf(error) };
    }
  });
}

function hiding(hide: (text: string) => string): (entry: ReportEntry) => ReportEntry {
  return ({ name, message, ...entry }) => ({ ...entry, name: name && hide(name), message: message && hide(message) });
}

function hookedCommand(command: string[], { shim, tool }: Runner): string[] {
  if (!shim) return command;
  const script = `if ASSAY_PROGRAM=$(command -v ${tool}); then export ASSAY_PROGRAM PATH="${HOOKS}/bin:$PATH"; fi; exec "$@"`;
  return ['sh', '-c', script, 'sh', ...command];
}

function hookedGrant(grant: Grant, runner: Runner, hooks: string): Grant {
  for (const name of ['out', 'bin']) mkdirSync(join(hooks, name));
  for (const name of runner.assets ?? []) copyFileSync(assetPath(name), join(hooks, name));
  const env = runner.env?.(grant.env) ?? {};
  if (runner.shim) {
    // For the shim, where a tool between the check and the runner passes on only the variables that it knows.
    const exports = Object.entries(env).map(([name, value]) => `export ${name}=${shellWord(value)}\n`);
    writeFileSync(join(hooks, 'variables.sh'), exports.join(''));
    const shim = readFileSync(assetPath(`${runner.tool}-shim.sh`));
    for (const name of [runner.tool, ...(runner.aliases ?? [])])
      writeFileSync(join(hooks, `bin/${name}`), shim, { mode: 0o755 });
  }
  return {
    ...grant,
    mounts: [
      ...grant.mounts,
      { access: 'read', source: hooks, target: HOOKS },
      { access: 'write', source: join(hooks, 'out'), target: REPORTS },
    ],
    env: { ...grant.env, ...env },
  };
}

async function readReports(
  folder: string,
  paths: string[],
  read: ReadReport,
  sources: Sources,
): Promise<ReportEntry[][]> {
  if (paths.length === 0) throw new Error('it wrote no test report');
  // The hooks name reports by process id, so this is the order in which they ran.
  const inOrder = paths.toSorted((a, b) => a.length - b.length);
  const files = readAllLeft(folder, inOrder, MAX_REPORT_BYTES);
  if ('why' in files)
    throw new Error(`its test report ${files.why === 'oversized' ? 'is larger than 128 MB' : 'cannot be read'}`);
  const reports: ReportEntry[][] = [];
  for (const { path, content } of files) {
    try {
      reports.push(await read(decodeText(content, path), sources));
    } catch (error) {
      throw new Error(`its test report cannot be read (${messageOf(error).replace(/\s+/g, ' ').slice(0, 200)})`);
    }
  }
  return reports;
}
