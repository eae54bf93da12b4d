import { createContext, type ReactNode, useContext, useState } from 'react';
import type { ProjectSummary } from '../../src/server/dashboard/projects.ts';
import type { ErrorReply } from '../../src/server/failure.ts';
import { Problem } from '../ui/parts.tsx';
import { type Answer, ask, useAnswer } from './api.ts';

export interface Current {
  id: string;
  name: string;
  root: string;
  pulse: ProjectSummary;
}

export const CurrentProject = createContext<Current | undefined>(undefined);

export function useProject(): Current {
  const current = useContext(CurrentProject);
  if (!current) throw new Error('No project is open.');
  return current;
}

interface LiveProps<T> {
  /** From the project's own routes. */
  path: string;
  /** What it changes with. The default is everything. */
  version?: unknown;
  children(data: T): ReactNode;
}

/** Shows what the server has at a path, and keeps it current. */
export function Live<T>({ path, version, children }: LiveProps<T>) {
  const { id, pulse } = useProject();
  const answer = useAnswer<T>(`/projects/${id}${path}`, version ?? `${pulse.version} ${pulse.transcripts}`);
  if (!answer) return <p className="loading">Loading…</p>;
  return answer.failure ? <Problem {...answer.failure} /> : children(answer.data);
}

export interface Action {
  busy: boolean;
  failure: ErrorReply | undefined;
  run<T>(path: string, body: object): Promise<Answer<T>>;
}

export function useAction(): Action {
  const { id } = useProject();
  const [state, setState] = useState<Omit<Action, 'run'>>({ busy: false, failure: undefined });
  const run = async <T,>(path: string, body: object) => {
    setState({ busy: true, failure: undefined });
    const answer = await ask<T>(`/projects/${id}${path}`, body);
    setState({ busy: false, failure: answer.failure });
    return answer;
  };
  return { ...state, run };
}
