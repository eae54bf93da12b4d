import { chmodSync, writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { makeScratch } from '../../kernel/scratch.ts';
import { sum } from '../../util/collections.ts';
import { removeFolder } from '../../util/files.ts';
import { findProgram } from '../../util/programs.ts';
import { shellWord } from '../../util/shell.ts';
import type { EngineName } from '../choice.ts';
import { DiskLimit, type DiskUse, NOTHING_WRITTEN } from '../disk.ts';
import { DEFAULT_LIMITS, type Grant, usersFolders } from '../grant.ts';
import type { HiddenFolders } from '../hidden-folders.ts';
import { environmentFor, identityFiles, scratchMounts, startInScratch } from '../interior.ts';
import { type Bind, planMounts } from '../mounts.ts';
import type { Ending, Sandbox } from '../sandbox.ts';
import { type Launched, type ResourceUsage, supervise } from '../supervise.ts';
import { isSystem, SYSTEM_PATH } from '../toolchains.ts';
import { type Engine, type EngineProcess, findEngine, started } from './engine.ts';
import { Keeper } from './keeper.ts';
import { clearingSetId } from './set-id.ts';

const START_SCRIPT = '/run/assay/start';
const SERVER_ID = 65_532;
/** Through a Mac's virtual machine, mounted files may seem to be another user's, and git would refuse to read them. */
const GIT_SETTINGS = '[safe]\n\tdirectory = *\n';

export async function openContainer(name: EngineName, image: string, hiddenFolders: HiddenFolders): Promise<Sandbox> {
  const engine = await findEngine(name, image);
  // Whoever owns the mounted files, as the container sees them.
  const owner = engine.rootless ? [0, 0] : [process.getuid?.() ?? 0, process.getgid?.() ?? 0];

  async function launch(command: string[], grant: Grant, folder: string): Promise<Launched> {
    const [uid = SERVER_ID, gid = SERVER_ID] = grant.isServer ? [] : owner;
    const files = Object.entries({ ...identityFiles(uid, gid), gitconfig: GIT_SETTINGS }).map(([file, text]) =>
      ownFile(folder, `/etc/${file}`, text),
    );
    const script = ownFile(folder, START_SCRIPT, startScript(command, grant, engine));
    const scratch = grant.isServer ? [] : scratchMounts(folder);
    const all = [...scratch, ...files, script, ...hostScripts(command, grant), ...grant.mounts];
    const mounts = (await planMounts(all, { hiddenFolders, folder })) as Bind[];
    const disk = new DiskLimit(mounts, grant.limits.diskMb);
    const clearSetId = clearingSetId(usersFolders(grant));
    const keeper = await Keeper.start(engine, mounts, grant, folder);
    try {
      if (grant.network) await (await import('./relay.ts')).startRelay(engine, keeper, grant.network);
      const before = await keeper.report();
      // Engines add variables of their own, such as the user's proxy with its password.
      const client = keeper.exec(['/usr/bin/env', '-i', '/bin/sh', START_SCRIPT], `${uid}:${gid}`, grant.cwd);
      await started(engine, client);
      // Asking the engine is slow, so it waits for a reason.
      const deleted = (likely: boolean) => (likely ? deletedFilesIn(keeper, `${uid}:${gid}`) : NOTHING_WRITTEN);
      const launched = watch(keeper, client, before?.processes ?? 0);
      return disk.enforce({ ...launched, gone: launched.gone.finally(clearSetId) }, deleted);
    } catch (error) {
      await keeper.end();
      throw error;
    }
  }

  return {
    identity: { kind: name, version: engine.version, image: engine.image.id },
    async openLoopback() {
      const folder = makeScratch('loopback');
      const holder = await Keeper.start(engine, [], { limits: DEFAULT_LIMITS }, folder);
      return { id: holder.name, close: () => holder.end().finally(() => removeFolder(folder)) };
    },
    start: (command, grant, { input, signal } = {}) =>
      startInScratch(command, grant, async (folder) => {
        const launched = await launch(command, grant, folder);
        if (input !== undefined) launched.stdin?.end(input);
        const stdin = input === undefined ? launched.stdin : undefined;
        return supervise({ ...launched, stdin }, grant.limits, signal);
      }),
  };
}

function watch(keeper: Keeper, { exited, dropErrors, ...streams }: EngineProcess, ownProcesses: number): Launched {
  let latest: ResourceUsage = { memoryBytes: 0, processes: 0 };
  let killed = false;

  async function finish(code: number | null): Promise<Ending> {
    const report = await keeper.report();
    if (!report && !killed) throw await keeper.failure();
    await keeper.end();
    return report?.outOfMemory ? { kind: 'over-limit', limit: 'memory' } : { kind: 'exited', code: code ?? 137 };
  }

  return {
    ...streams,
    gone: exited.then(finish),
    keepAlive(isWanted) {
      streams.keepAlive(isWanted);
      keeper.keepAlive(isWanted);
    },
    kill() {
      killed = true;
      // The engine may complain that the container is gone, which would pass for the program's words.
      dropErrors();
      keeper.end();
    },
    usage() {
      keeper.report().then((report) => {
        // The engine holds memory to the limit itself, by ending a process.
        if (report)
          latest = { memoryBytes: report.outOfMemory ? Infinity : 0, processes: report.processes - ownProcesses };
      });
      return latest;
    },
  };
}

/** Asked from inside, since on macOS the host sees no process of a container. */
async function deletedFilesIn(keeper: Keeper, user: string): Promise<DiskUse> {
  const { stdin, stdout, stderr } = keeper.exec(['/bin/sh', '-c', 'ls -Lliskn /proc/[0-9]*/fd/*'], user);
  stdin.end();
  stderr.resume();
  // Each line starts with the inode, the kilobytes, the mode and the number of names.
  const lines = (await text(stdout)).matchAll(/^ *(\d+) +(\d+) -\S+ +0 /gm);
  const sizes = new Map([...lines].map(([, inode, kilobytes]) => [inode, 1024 * Number(kilobytes)]));
  return { bytes: sum([...sizes.values()]), doubtful: 0 };
}

/** Variables travel in a file, where `ps` and the engine's own records cannot show them. */
function startScript(command: string[], grant: Grant, { image }: Engine): string {
  const exports = Object.entries(environmentFor(grant, { PATH: SYSTEM_PATH.join(':'), ...image.env }))
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => `export ${name}=${shellWord(value)}\n`);
  return `${exports.join('')}printf .\nexec ${command.map(shellWord).join(' ')}\n`;
}

/** Tools come from the image. Only a program named by its full path, such as an agent's own script, comes from the host. */
function hostScripts(command: string[], grant: Grant): Bind[] {
  return [...command.slice(0, 1), ...(grant.programs ?? [])]
    .filter((path) => isAbsolute(path) && !isSystem(path) && findProgram(path))
    .map((path) => ({ access: 'read', source: path, target: path }));
}

function ownFile(folder: string, target: string, text: string): Bind {
  const source = join(folder, target.replaceAll('/', '-'));
  writeFileSync(source, text);
  // A server's user reads it too, whatever the umask.
  chmodSync(source, 0o644);
  return { access: 'read', source, target };
}
