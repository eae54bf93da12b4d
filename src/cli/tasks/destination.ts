import type { Door } from '../../assay.ts';
import { shellWord } from '../../util/shell.ts';
import { openKeys } from '../ui/keys.ts';
import { printAside, type Reporting } from '../ui/output.ts';
import { printable } from '../ui/style.ts';

/** Says where a new task will land, and returns its `onto`. At a terminal, the branch that is checked out is offered. */
export async function chooseBranch(
  assay: Door,
  { onto, json }: Reporting & { onto?: string },
): Promise<string | undefined> {
  const branches = await assay.internal.branches(onto);
  if (!branches) return onto;
  const { target, checkedOut, byPull } = branches;
  const mayAsk = checkedOut && onto === undefined && !json && process.stdin.isTTY && process.stdout.isTTY;
  const chosen = mayAsk ? await offer(checkedOut, target) : onto;
  const lines =
    chosen !== undefined && chosen !== target
      ? [`The work starts from the last commit of ${chosen}, and lands there. The policy on ${target} judges it.`]
      : [
          `The work starts from ${target}, and lands there${byPull ? ' through a pull request' : ''}.`,
          checkedOut && chosen === undefined && `To work on ${checkedOut}, add --onto ${shellWord(checkedOut)}.`,
        ];
  printAside(printable(lines.filter(Boolean).join(' ')));
  return chosen;
}

async function offer(branch: string, target: string): Promise<string> {
  const keys = openKeys();
  const question = printable(`You are on ${branch}. Land the work there?  [y] on ${branch}  [n] on ${target}`);
  return (await keys.key(question, 'yn').finally(keys.close)) === 'y' ? branch : target;
}
