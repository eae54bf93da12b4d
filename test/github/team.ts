import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Fleet } from '../support/fleet.ts';
import { writeFiles } from '../support/rig.ts';
import { Forge } from './forge.ts';
import { serve, TOKEN } from './server.ts';

/** With this under [land], each wave takes one step and does not stay for the next. */
export const STEPWISE = 'wait_minutes = 0';

/** A fleet in `pr` mode, whose origin is the stand-in's bare repository. Without `run`, its check is node:test. */
export async function team({ land = '', run, ...options } = { run: 'true' }) {
  const more = `[land]\nmode = "pr"\nremote = "origin"\n${land}`;
  const fleet = await (run ? Fleet.cheap({ run, more, ...options }) : Fleet.create({ more, ...options }));
  return connect(fleet);
}

export async function connect(fleet) {
  const forge = new Forge(join(fleet.base, 'acme/widgets.git'), fleet.env);
  const api = await serve(forge);
  Object.assign(fleet.env, { GITHUB_API_URL: api.url, GH_ENTERPRISE_TOKEN: TOKEN });
  fleet.git('remote', 'add', 'origin', forge.dir);
  fleet.git('push', '-q', '--set-upstream', 'origin', 'main');

  const clone = join(fleet.base, 'colleague');
  const git = (...args) => fleet.git('-C', clone, ...args);
  /** Another person's clone, brought up to date with a branch and with the receipts. */
  const colleague = (branch = 'main') => {
    if (!existsSync(clone)) fleet.git('clone', '-q', forge.dir, clone);
    git('fetch', '-q', 'origin', '+refs/heads/*:refs/remotes/origin/*', '+refs/notes/*:refs/notes/*');
    git('checkout', '-q', '-B', branch, `origin/${branch}`);
  };
  return {
    fleet,
    forge,
    api,
    callsTo: (id) => api.calls.filter((call) => call.id === id),
    /** The subjects of what reached the remote's main, oldest first. */
    merged: () =>
      forge
        .git('log', '--reverse', '--first-parent', '--format=%s', `${fleet.first}..main`)
        .split('\n')
        .filter(Boolean),
    /** A person pushes a commit. */
    push(branch, files, message = 'By hand') {
      colleague(branch);
      writeFiles(clone, files);
      git('add', '-A');
      git('commit', '-q', '-m', message);
      git('push', '-q', 'origin', branch);
      return git('rev-parse', 'HEAD');
    },
    /** What `receipt verify` says to someone who has only what is on the remote. */
    async verified(commit) {
      colleague();
      return JSON.parse((await fleet.start(['receipt', 'verify', commit, '--json'], { cwd: clone }).done).stdout);
    },
  };
}
