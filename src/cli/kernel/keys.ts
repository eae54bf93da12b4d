import { join } from 'node:path';
import { KEYRING_FOLDER } from '../../kernel/policy/policy.ts';
import { Project } from '../../kernel/project.ts';
import { keyringIn, publicKeyPath, publishKey } from '../../kernel/receipts/keyring.ts';
import { findSigningKey, replaceSigningKey, signingKeyPath } from '../../kernel/receipts/keys.ts';
import { table } from '../ui/format.ts';
import { type Reporting, report } from '../ui/output.ts';

export async function makeNew(options: Reporting): Promise<void> {
  const project = await Project.open();
  const key = replaceSigningKey();
  const published = project.repository && publishKey(project.root, key) ? publicKeyPath(key) : undefined;
  const commit = published && `Commit ${published}, so that its receipts verify.`;
  const next = commit ?? 'Run `assay init` in each repository that should trust it.';
  const path = signingKeyPath();
  report(options, { id: key.id, path, published }, () => `Made key ${key.id} in ${path}.\n${next}`);
}

export async function list(options: Reporting): Promise<void> {
  const project = await Project.open();
  const mine = findSigningKey()?.id;
  const trusted = keyringIn(join(project.root, KEYRING_FOLDER)).keys;
  const ids = new Set([...(mine ? [mine] : []), ...trusted.keys()]);
  const keys = [...ids].map((id) => ({ id, yours: id === mine, inKeyring: trusted.has(id) }));
  const rows = keys.map(({ id, yours, inKeyring }) => [
    id,
    yours ? 'yours' : '',
    `${inKeyring ? 'in' : 'not in'} ${KEYRING_FOLDER}`,
  ]);
  report(options, { keys }, () => table(rows) || 'No keys yet. `assay init` makes one.');
}
