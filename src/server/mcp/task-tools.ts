// No tool here approves, retries, lifts a halt or weakens a task's proof. Those are a person's to do.
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import * as z from 'zod/mini';
import { statusOf } from '../../fleet/status.ts';
import { recover } from '../../fleet/wave/recover.ts';
import { type Project, requireRepository } from '../../kernel/project.ts';
import { addTasks } from '../../tasks/add.ts';
import { Backlog } from '../../tasks/backlog.ts';
import { type AttemptDetail, describeTask } from '../../tasks/detail.ts';
import { summarize } from '../../tasks/summary.ts';
import { TASK_STATES } from '../../tasks/task.ts';
import { taskPage } from '../dashboard/fleet.ts';
import { described } from '../input.ts';
import { taskInput } from '../task-input.ts';
import { withoutHeldout } from './judge-tools.ts';
import { addTool } from './tool.ts';

export function addTaskTools(server: McpServer, project: Project): void {
  const recovered = async () => {
    requireRepository(project);
    await recover(project);
    return project;
  };

  addTool(server, 'assay_add_task', {
    description:
      "Add a task to the repository's backlog. When a person runs `assay wave`, an agent works it in a sandbox, " +
      'and it lands only if the checks pass and it brings a test that failed before the change.',
    input: taskInput,
    readOnly: false,
    run: async (task) => (await addTasks(project, [task])).map(summarize)[0] ?? {},
  });
  addTool(server, 'assay_list_tasks', {
    description: 'List tasks, newest first, with the state and cost of each.',
    input: z.strictObject({
      state: z.optional(z.enum(TASK_STATES)),
      offset: z.optional(described(z.int().check(z.minimum(0)), 'How many to skip.')),
      limit: z.optional(described(z.int().check(z.minimum(1), z.maximum(500)), 'The default is 50.')),
    }),
    readOnly: true,
    run: async (filter) => taskPage(await recovered(), filter),
  });
  addTool(server, 'assay_show_task', {
    description: "Show a task: each attempt's verdict, reasons and evidence, beside what its agent claimed.",
    input: z.strictObject({ id: z.string() }),
    readOnly: true,
    async run({ id }) {
      const task = describeTask(project, new Backlog(await recovered()).get(id), 'agent');
      const plain = (one: AttemptDetail) => ({ ...one, evidence: one.evidence && withoutHeldout(one.evidence) });
      return { ...task, attempts: task.attempts.map(plain) };
    },
  });
  addTool(server, 'assay_status', {
    description: 'What needs a person, what runs, what landed, the cost of the last 24 hours, and any halt or pause.',
    input: z.strictObject({}),
    readOnly: true,
    run: async () => statusOf(await recovered()),
  });
}
