import type { Digest } from '../../kernel/digest.ts';
import type { Workspace } from '../workspace.ts';

type LedgerLocation = Pick<Workspace, 'project' | 'root'>;

/** What Assay itself put in a module's folder, which is no edit of the user's. To forget it only makes `fill` more careful. */
export function writtenByAssay({ project, root }: LedgerLocation, name: string): Digest[] {
  return project.memo.get<Digest[]>({ written: name, root }) ?? [];
}

export function noteWritten(workspace: LedgerLocation, name: string, digests: Digest[]): void {
  workspace.project.memo.set({ written: name, root: workspace.root }, [
    ...new Set([...writtenByAssay(workspace, name), ...digests]),
  ]);
}
