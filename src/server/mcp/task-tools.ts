// No tool here approves, retries, reverts, starts an agent, lifts a halt or weakens a task's proof. Those are a person's to do.

import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import * as z from 'zod/mini';
import type { Door } from '../../assay.ts';
import type { AttemptDetail } from '../../tasks/detail.ts';
import { taskInput } from '../../tasks/input.ts';
import { TASK_STATES } from '../../tasks/task.ts';
import { described } from '../../util/arguments.ts';
import { withoutHeldout } from './judge-tools.ts';
import { addTool } from './tool.ts';

const words = z.strictObject({ id: z.string(), text: z.string() });

export function addTaskTools(server: McpServer, { tasks, internal }: Door): void {
  addTool(server, 'assay_add_task', {
    description:
      "Add a task to the repository's backlog. When a person runs `assay wave`, an agent works it in a sandbox, " +
      'and it lands only if the checks pass and it brings a test that failed before the change.',
    input: taskInput,
    readOnly: false,
    run: (task) => tasks.add(task),
  });
  addTool(server, 'assay_import_checklist', {
    description: 'Add a task for each open item of a Markdown checklist, with its nested notes. None is added twice.',
    input: z.strictObject({ checklist: described(z.string(), 'Markdown, with items such as "- [ ] Parse weeks".') }),
    readOnly: false,
    run: ({ checklist }) => internal.importChecklist(checklist),
  });
  addTool(server, 'assay_answer_task', {
    description:
      'Answer the question of a task in the state needs-answer, which its `why` holds. The answer becomes part of the ' +
      'task, so if you do not know it, ask your user.',
    input: words,
    readOnly: false,
    run: ({ id, text }) => tasks.answer(id, text, { isAgent: true }),
  });
  addTool(server, 'assay_amend_task', {
    description:
      'Add a follow-up to a task that has landed. Its agent is told what the first was asked, and what it changed.',
    input: words,
    readOnly: false,
    run: ({ id, text }) => tasks.amend(id, text, { isAgent: true }),
  });
  addTool(server, 'assay_list_tasks', {
    description: 'List tasks, newest first, with the state and cost of each.',
    input: z.strictObject({
      state: z.optional(z.enum(TASK_STATES)),
      offset: z.optional(described(z.int().check(z.minimum(0)), 'How many to skip.')),
      limit: z.optional(described(z.int().check(z.minimum(1), z.maximum(500)), 'The default is 50.')),
    }),
    readOnly: true,
    run: (filter) => internal.taskPage(filter),
  });
  addTool(server, 'assay_show_task', {
    description: "Show a task: each attempt's verdict, reasons and evidence, beside what its agent claimed.",
    input: z.strictObject({ id: z.string() }),
    readOnly: true,
    async run({ id }) {
      const task = await internal.showToAgent(id);
      const plain = (one: AttemptDetail) => ({ ...one, evidence: one.evidence && withoutHeldout(one.evidence) });
      return { ...task, attempts: task.attempts.map(plain) };
    },
  });
  addTool(server, 'assay_report', {
    description: 'What landed and on what evidence, what failed and why, what waits and on whom, and the cost.',
    input: z.strictObject({
      since: z.optional(described(z.string(), 'Such as 12h, 3d or 2026-05-17. The default is 24h.')),
    }),
    readOnly: true,
    run: (options) => tasks.report(options),
  });
  addTool(server, 'assay_status', {
    description: 'What needs a person, what runs, what landed, the cost of the last 24 hours, and any halt or pause.',
    input: z.strictObject({}),
    readOnly: true,
    run: () => tasks.status(),
  });
}
