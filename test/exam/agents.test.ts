import { expect, test } from 'vitest';
import { Fleet } from '../support/fleet.ts';
import { scriptedModel, TOKENS } from '../support/model.ts';
import { HALF_DONE, HIDDEN, MARK, outline, PROMPT, RIGHT, setsExam, writes } from './support.ts';

const WORKER = `if grep -qs RangeError test/*; then ${writes(RIGHT)}; else ${writes(HALF_DONE)}; fi`;

test.each(['claude', 'codex'])('%s plays both roles of a bare task, and the exam is paid for apart', async (agent) => {
  const toml = `agent = "${agent}"\n[[check]]\nname = "test"\nrun = "node --test"\nrunner = "node"\n`;
  const fleet = await Fleet.create({ files: { 'assay.toml': toml } });
  const script = `case $ASSAY_ROLE in examiner) ${setsExam()};; worker) ${WORKER};; esac`;
  const model = await scriptedModel({ commands: [`echo ${Buffer.from(script).toString('base64')} | base64 -d | sh`] });
  Object.assign(fleet.env, model.env(fleet));

  const task = await fleet.json('do', PROMPT);
  expect(outline(task)).toEqual(['refused exam-failed', 'admitted']);
  expect(fleet.read('test/edges.test.js')).toBe(HIDDEN['test/edges.test.js']);
  expect(fleet.read('src/discount.js')).not.toContain(MARK);

  const ofExaminer = model.requests.filter(({ body }) => body.includes('You are the examiner'));
  expect(ofExaminer.length).toBeGreaterThan(0);
  expect(task.exam).toMatchObject({ agent, usage: { inputTokens: ofExaminer.length * TOKENS.input } });
  expect(task.usage.inputTokens).toBe(model.requests.length * TOKENS.input);
});
