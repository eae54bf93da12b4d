import { join } from 'node:path';
import { readIfPresent } from '../../util/files.ts';
import { POLICY_FILE, type Policy, parsePolicy } from './policy.ts';

/** The policy in the user's folder, or the defaults. Never use it to judge a task: see `policyAt`. */
export function workingPolicy(root: string): Policy {
  return parsePolicy(readIfPresent(join(root, POLICY_FILE)) ?? Buffer.alloc(0));
}
