import { laneSetupFor } from '../../src/judge/lane-setup.ts';
import { judgeContext } from '../../src/judging/context.ts';
import { workingPolicy } from '../../src/kernel/policy/working.ts';
import { openSandbox } from '../../src/sandbox/open.ts';
import { runToEnd } from '../../src/sandbox/sandbox.ts';
import { grantOf } from '../sandbox/support.ts';

export const POSTGRES = `[[service]]
name = "db"
kind = "postgres"
env = { DATABASE_URL = "postgres://shop:secret@127.0.0.1:5432/shop_test" }
`;

/** Runs scripts as a lane on the rig's last commit would: each with fresh services. `steps` fills as they are announced. */
export async function servedIn(rig) {
  const project = await rig.project();
  const steps = [];
  const sandbox = await openSandbox(project, workingPolicy(rig.dir));
  const context = judgeContext(project, sandbox, { onStep: (step) => steps.push(step) });
  const sh = async (script) => {
    const { withServices, env } = await laneSetupFor(rig.git('rev-parse', 'HEAD'), context);
    const { stdout, stderr } = await withServices((served) => runToEnd(served, ['sh', '-c', script], grantOf({ env })));
    return (stdout + stderr).trim();
  };
  return { sh, steps };
}
