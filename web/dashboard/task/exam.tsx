import { printable } from '../../../src/cli/ui/printable.ts';
import type { ExamView, TaskView } from '../../../src/fleet/task-view.ts';
import type { ExamDetail } from '../../../src/tasks/detail.ts';
import { count, joined } from '../../ui/format.ts';
import { Card, keyed, Part } from '../../ui/parts.tsx';
import { Pre } from '../../ui/text.tsx';
import { Reasons } from '../evidence.tsx';
import { Live } from '../project.tsx';

export function Exam({ task, exam }: { task: TaskView; exam: ExamDetail }) {
  const { agent, model, proof, tests, hidden, refused = [] } = exam;
  const state = `${count(tests, 'test')}, ${hidden} hidden from the worker.`;
  const shows =
    proof === 'unchanged'
      ? 'The examiner expects no change in behaviour.'
      : "Assay saw them pass on the examiner's own solution.";
  return (
    <Card title="Exam" aside={<span className="small">{printable(joined(agent, model))}</span>}>
      <div className="padded stack">
        <p>{proof ? `${state} ${shows}` : "Assay rejected the examiner's tests."}</p>
        {proof && (
          <Live<ExamView> path={`/tasks/${task.id}/exam`} version={`${task.since} ${hidden}`}>
            {(found) => <Papers {...found} />}
          </Live>
        )}
        {keyed(refused).map(([key, reasons]) => (
          <details key={key}>
            <summary className="small">Why Assay rejected one try</summary>
            <div className="stack">
              <Reasons reasons={reasons} />
            </div>
          </details>
        ))}
      </div>
    </Card>
  );
}

function Papers({ tests, files, report }: ExamView) {
  return (
    <>
      {files.map(({ path, text }) => (
        <div key={path} className="part">
          <details>
            <summary>
              <code>{printable(path)}</code>
            </summary>
            <Pre text={text} className="block" />
          </details>
          <ul className="exam-tests">
            {keyed(tests.filter(({ file }) => file === path)).map(([key, { name, hidden }]) => (
              <li key={key}>
                {printable(name)} {hidden && <span className="tag">hidden</span>}
              </li>
            ))}
          </ul>
        </div>
      ))}
      {report && (
        <Part title="The examiner's report">
          <Pre text={report} brief className="prose claim" />
        </Part>
      )}
    </>
  );
}
