import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import { failureOf } from '../failure.ts';
import type { Projects } from './projects.ts';

const LOOK_EVERY_MS = 250;
/** With many projects, the looks still take only a twentieth of the time. */
const REST_FACTOR = 20;
const LONGEST_REST_MS = 2000;

/** Server-sent events: the list of projects now, and again whenever it has changed. Other processes change it too. */
export function streamProjects(context: Context, projects: Projects): Response {
  return streamSSE(context, async (stream) => {
    for (let sent = ''; !stream.aborted && !context.req.raw.signal.aborted; ) {
      const started = performance.now();
      const news = await projects.list().then(
        (list) => ({ list }),
        (error) => ({ failure: failureOf(error) }),
      );
      const rest = Math.min(LONGEST_REST_MS, REST_FACTOR * (performance.now() - started));
      const data = JSON.stringify(news);
      if (data !== sent) await stream.writeSSE({ data });
      sent = data;
      await stream.sleep(Math.max(LOOK_EVERY_MS, rest));
    }
  });
}
