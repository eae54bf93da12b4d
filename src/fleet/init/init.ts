import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../../kernel/files.ts';
import { POLICY_FILE, POLICY_FORMAT, workingPolicy } from '../../kernel/policy/policy.ts';
import type { Project } from '../../kernel/project.ts';
import { publicKeyPath, publishKey } from '../../kernel/receipts/keyring.ts';
import { signingKey } from '../../kernel/receipts/keys.ts';
import { registerProject } from '../../kernel/registry.ts';

export interface Initialised {
  /** From the project's root. Empty when all was there already. */
  written: string[];
  key: string;
  target: string;
  agent: string;
}

/** Writes what the project lacks, and changes nothing that is there. It commits nothing. */
export async function initProject(project: Project): Promise<Initialised> {
  const written: string[] = [];
  const key = signingKey();
  if (!existsSync(join(project.root, POLICY_FILE))) {
    const target = (await project.repository?.currentBranch()) ?? 'main';
    writeAtomically(join(project.root, POLICY_FILE), `format = ${POLICY_FORMAT}\ntarget = ${JSON.stringify(target)}\n`);
    written.push(POLICY_FILE);
  }
  const { target, agent } = workingPolicy(project.root);
  if (publishKey(project.root, key)) written.push(publicKeyPath(key));
  registerProject(project);
  return { written, key: key.id, target, agent };
}
