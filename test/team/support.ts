import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ASSAY, Rig } from '../support/rig.ts';

// Made up, and in two parts, so that this file holds no token.
export const TOKEN = ['ghp_', 'Zq81LmV0pXw3Rt6YbN2cKd9HsJ4fGa7EuT5o'].join('');
export const POLICY = '[[check]]\nname = "test"\nrun = "test ! -e broken"\n\n[land]\nremote = "origin"\n';

export class Member extends Rig {
  /** The first member of a team, whose main is on a bare remote. */
  static async founder(policy = POLICY) {
    const member = new Member({ 'assay.toml': policy, 'a.txt': 'a\n' });
    member.git('init', '-q', '-b', 'main');
    await member.ok('init');
    member.commit({}, 'Start');
    member.remote = join(member.base, 'remote.git');
    member.git('init', '-q', '--bare', '-b', 'main', member.remote);
    member.git('remote', 'add', 'origin', member.remote);
    member.git('push', '-q', '-u', 'origin', 'main');
    return member;
  }

  /** Another person, with a fresh clone that they trust, and no key. */
  colleague() {
    const member = new Member();
    member.remote = this.remote;
    member.git('clone', '-q', this.remote, '.');
    execFileSync(process.execPath, [ASSAY, 'trust'], { cwd: member.dir, env: member.env });
    return member;
  }

  /** Runs git where a hook may stop it. */
  attempt(...args) {
    const { status, stdout, stderr } = spawnSync('git', args, { cwd: this.dir, env: this.env, encoding: 'utf8' });
    return { code: status, output: stdout + stderr };
  }

  onRemote(...args) {
    return execFileSync('git', ['-C', this.remote, ...args], { env: this.env, encoding: 'utf8' }).trimEnd();
  }
}
