// The server's events. A browser opens six connections to a server at most, so one tab listens and tells the others.

import type { ProjectList } from '../../src/server/dashboard/projects.ts';
import type { ErrorReply } from '../../src/server/failure.ts';
import { authorization, RETRY_MS, sleep, UNREACHABLE } from './api.ts';

const NAME = 'assay.events';

export interface News {
  list?: ProjectList;
  failure?: ErrorReply;
}

/** Goes on until the function that it returns is called. */
export function followProjects(onNews: (news: News) => void): () => void {
  const tabs = new BroadcastChannel(NAME);
  tabs.onmessage = ({ data }) => onNews(data);
  const tell = (news: News) => {
    // Another tab may have the right token.
    if (news.failure?.code !== 'no-token') tabs.postMessage(news);
    onNews(news);
  };
  let turn = new AbortController();
  const askToListen = (steal: boolean) => {
    turn.abort();
    turn = new AbortController();
    const { signal } = turn;
    navigator.locks
      .request(NAME, steal ? { steal } : { signal }, () => listen(tell, signal))
      .catch(() => signal.aborted || askToListen(false));
  };
  // A hidden tab may be put to sleep, so the one that is seen takes over.
  const onShown = () => document.hidden || askToListen(true);
  document.addEventListener('visibilitychange', onShown);
  askToListen(true);
  return () => {
    document.removeEventListener('visibilitychange', onShown);
    turn.abort();
    tabs.close();
  };
}

/** With `fetch`, since an EventSource cannot send the token in a header. */
async function listen(tell: (news: News) => void, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    let failure: ErrorReply = UNREACHABLE;
    try {
      const response = await fetch('/api/events', { headers: authorization(), signal });
      if (response.ok && response.body) await readEvents(response.body, tell);
      else failure = await response.json();
    } catch {
      // Told below, as the end of the stream is.
    }
    if (signal.aborted) return;
    tell({ failure });
    if (failure.code === 'no-token') return;
    await sleep(RETRY_MS);
  }
}

async function readEvents(body: NonNullable<Response['body']>, tell: (news: News) => void): Promise<void> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = '', read = await reader.read(); !read.done; read = await reader.read()) {
    const events = (rest + read.value).split('\n\n');
    rest = events.pop() ?? '';
    for (const event of events) tell(JSON.parse(event.slice('data: '.length)));
  }
}
