import { useSyncExternalStore } from 'react';

/** Each has its place as its key. */
export const VIEWS = ['inbox', 'fleet', 'tasks', 'atlas', 'lens', 'incidents', 'log'] as const;
export type View = (typeof VIEWS)[number];

/** `#/PROJECT/VIEW/ITEM/ATTEMPT`. The item is a task, a run or a line of the log, and `?state` narrows the tasks. */
export interface Route {
  project: string;
  view: View;
  item?: string;
  attempt?: number;
  state?: string;
}

export const ALL_PROJECTS = 'all';

export function hrefOf(project: string, view: View = 'inbox', item?: string | number, attempt?: number): string {
  return ['#', project, view, item ?? [], attempt ?? []].flat().join('/');
}

function onHashChange(notify: () => void): () => void {
  addEventListener('hashchange', notify);
  return () => removeEventListener('hashchange', notify);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(onHashChange, () => location.hash);
  // Each part goes into a request's path, and so holds only what an id may.
  const [, project = '', name, item, attempt, state] =
    /^#\/(\w+)(?:\/(\w+)(?:\/(\w[\w.-]*)(?:\/(\d+))?)?)?(?:\?([\w-]+))?$/.exec(hash) ?? [];
  const view = VIEWS.find((known) => known === name) ?? 'inbox';
  return { project, view, item, attempt: Number(attempt) || undefined, state };
}
