import { useSyncExternalStore } from 'react';

export const VIEWS = ['fleet', 'tasks', 'atlas', 'lens', 'incidents', 'log'] as const;
export type View = (typeof VIEWS)[number];

/** `#/PROJECT/VIEW/ITEM`. The item is a task, a run or a line of the log, and `?state` narrows the tasks. */
export interface Route {
  project: string;
  view: View;
  item?: string;
  state?: string;
}

export const ALL_PROJECTS = 'all';

export function hrefOf(project: string, view: View = 'fleet', item?: string | number): string {
  return `#/${project}/${view}${item === undefined ? '' : `/${item}`}`;
}

function onHashChange(notify: () => void): () => void {
  addEventListener('hashchange', notify);
  return () => removeEventListener('hashchange', notify);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(onHashChange, () => location.hash);
  // Each part goes into a request's path, and so holds only what an id may.
  const [, project = '', view, item, state] =
    /^#\/(\w+)(?:\/(\w+)(?:\/(\w[\w.-]*))?)?(?:\?([\w-]+))?$/.exec(hash) ?? [];
  return { project, view: VIEWS.find((known) => known === view) ?? 'fleet', item, state };
}
