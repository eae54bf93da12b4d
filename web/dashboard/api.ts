import { useEffect, useRef, useState } from 'react';
import type { ErrorReply } from '../../src/server/failure.ts';
import { remembered } from '../ui/theme.tsx';

export const TOKEN_KEY = 'assay.token';
export const RETRY_MS = 2000;
export const UNREACHABLE = { code: 'unreachable', error: 'The server does not answer.', hint: 'Run `assay serve`.' };

export type Answer<T> = { data: T; failure?: never } | { data?: never; failure: ErrorReply };

let token = remembered.get(TOKEN_KEY) ?? '';

export const hasToken = () => token !== '';

export const authorization = () => ({ Authorization: `Bearer ${token}` });

/** The token of a sign-in link, or of the part of one from its `#` on. */
export function tokenIn(link: string): string | null {
  return new URLSearchParams(link.split('#')[1]).get('token');
}

export function setToken(value: string): void {
  token = /^[!-~]+$/.test(value) ? value : '';
  remembered.set(TOKEN_KEY, token);
}

/** Another tab may have stored a newer one meanwhile. */
export function dropToken(): void {
  if (remembered.get(TOKEN_KEY) === token) remembered.set(TOKEN_KEY, '');
  token = '';
}

/** With a body it is a POST. It never throws. */
export async function ask<T>(path: string, body?: object): Promise<Answer<T>> {
  try {
    const response = await fetch(`/api${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { ...authorization(), 'Content-Type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    const json = await response.json();
    return response.ok ? { data: json } : { failure: json };
  } catch {
    return { failure: UNREACHABLE };
  }
}

export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Asks again whenever `version` changes, and keeps the last answer meanwhile, even across a change of path.
 * One request is out at a time, and a slow one earns a rest, so that a busy log cannot keep the server busy.
 */
export function useAnswer<T>(path: string, version?: unknown): Answer<T> | undefined {
  const [answer, setAnswer] = useState<Answer<T>>();
  const reload = useRef(() => {});
  useEffect(() => {
    const state = { wanted: false, busy: false, stopped: false };
    reload.current = async () => {
      state.wanted = true;
      if (state.busy) return;
      for (state.busy = true; state.wanted && !state.stopped; ) {
        state.wanted = false;
        const started = performance.now();
        const next = await ask<T>(path);
        const unreachable = next.failure?.code === 'unreachable';
        state.wanted ||= unreachable;
        if (!state.stopped) setAnswer((last) => (unreachable && last ? last : next));
        await sleep(unreachable ? RETRY_MS : Math.min(10_000, 2 * (performance.now() - started)));
      }
      state.busy = false;
    };
    return () => {
      state.stopped = true;
    };
  }, [path]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a change in either is the very reason to ask.
  useEffect(() => void reload.current(), [path, version]);
  return answer;
}
