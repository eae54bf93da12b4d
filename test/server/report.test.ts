import { expect, test } from 'vitest';
import { Fleet } from '../support/fleet.ts';
import { serve } from './support.ts';

test('the server edits a queued task, and reports what it waits for', async () => {
  const fleet = await Fleet.cheap();
  await fleet.add({ a: ':', b: ':' });
  const { call } = await serve(fleet);
  const project = `/api/projects/${(await call('/api/projects')).body.home}`;
  expect((await call(`${project}/tasks/b/edit`, { prompt: 'Other', after: ['a'] })).body.title).toBe('Other');
  expect((await call(`${project}/tasks/b/edit`, { tests: '/' })).status).toBe(400);
  const { waiting } = (await call(`${project}/report?since=1h`)).body;
  expect(waiting.map(({ id, on }) => `${id} ${on}`)).toEqual(['a wave', 'b task']);
  expect((await call(`${project}/report?since=soon`)).status).toBe(400);
});
