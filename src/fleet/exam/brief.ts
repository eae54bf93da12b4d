import { EXAM_FILE, OUTBOX } from '../../agents/assignment.ts';
import { requireRepository } from '../../kernel/project.ts';
import { describeForAgent } from '../../kernel/reason.ts';
import type { Task } from '../../tasks/task.ts';
import {
  bulleted,
  clipped,
  describeChecks,
  describeNetwork,
  describeServices,
  section,
  taskSections,
  userRules,
} from '../lanes/brief.ts';
import type { Job } from '../lanes/lane.ts';

const RULES = [
  'You are the examiner. Another agent does this task, and you will never see its work. Its work lands only if it passes your tests.',
  'First do the task yourself, in the current folder. Your solution only shows that your tests can be passed, and is then thrown away. Put none of it in your tests.',
  'Write tests of what the task says, through public behaviour, that any right solution passes. Cover each thing that it asks for, the edge cases, and the neighbouring behaviour that must not change.',
  'Use no name, message or format that neither the task nor the present code gives. Where the task leaves a choice open, accept every reasonable one.',
  "Put your tests in new files, where the checks collect them, in the project's own style: they land with the change, if the linters and formatters among the checks accept them. Leave the old tests as they are, even those that the task outdates.",
  'Where the build names each test file, add yours in the way of the old ones, and change nothing else there for them.',
  'Put a few basic tests in files that the other agent may see, and the rest in hidden files. The visible files must work without the hidden ones.',
  `Write ${OUTBOX}/${EXAM_FILE}: {"hidden": [the paths of the hidden files], "proof": "red-green"}. All of your tests must pass on your solution, every time, and some must fail without it.`,
  'If the task changes no behaviour that a test can see (a refactoring, documentation, styles), say "proof": "unchanged". Your tests, if you write any, must then pass without your solution too. A rename or a move that old tests cannot pass through is "red-green": test the new names.',
  'End with a short report that says, for each test, which words of the task call for it. A person reads it if a test is disputed.',
];

/** All that an examiner is told. It holds nothing of any worker's. */
export async function examinerBrief({ project, policy, attempt }: Job, task: Task): Promise<string> {
  const rules = [
    ...RULES,
    task.options.proof === 'unchanged' && 'The person who gave the task says that behaviour must stay as it is.',
    `The checks are ${describeChecks(policy)}. Nobody will answer a question.`,
    describeNetwork(policy),
    describeServices(policy),
    policy.setup.run && 'Your tests may load only the packages that the project has already, or that the task names.',
  ];
  const refused = (task.examinations ?? []).flatMap(({ reasons }) => (reasons ? [project.store.getJson(reasons)] : []));
  const intro = 'Its files are not in your folder. This is what was found:';
  return [
    ...taskSections(task),
    section('Your part (role: EXAMINER)', bulleted(rules)),
    ...refused.map((reasons) =>
      section('An earlier exam was not kept', `${intro}\n\n${clipped(describeForAgent(reasons))}`),
    ),
    ...(await userRules(requireRepository(project), policy, attempt.base)),
  ].join('\n');
}
