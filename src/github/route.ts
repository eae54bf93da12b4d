import type { CommitId } from '../kernel/git/repository.ts';
import { requireRepository } from '../kernel/project.ts';
import type { Admission } from '../queue/admission.ts';
import type { Route } from '../queue/queue.ts';
import { listRefs } from '../repo/sync/remote.ts';
import type { AssayError } from '../util/errors.ts';
import { advance, mergesPlainly, type ReadyPull } from './advance.ts';
import { isSetback, type PullContext } from './context.ts';
import { mergeLayer } from './merge.ts';
import { BRANCH_PREFIX } from './publish.ts';

/** One task's setback goes into `setbacks`, and does not hold up the others. */
export function pullRoute(context: PullContext, setbacks: Map<string, AssayError>): Route {
  const green = new Map<string, ReadyPull>();
  const guarded = <T>({ task }: Admission, step: Promise<T>) =>
    step.catch((error) => {
      if (!isSetback(error)) throw error;
      setbacks.set(task.id, error);
      return undefined;
    });

  return {
    async choose(onto, admissions) {
      // The halves of a red batch were green a moment ago, and each is asked about again just before it merges.
      const unseen = admissions.filter(({ task }) => !green.has(task.id));
      const pattern = `refs/heads/${BRANCH_PREFIX}*`;
      const heads =
        unseen.length > 0 ? await listRefs(requireRepository(context.project), context.remote, pattern) : new Map();
      const found: ReadyPull[] = [];
      for (const admission of unseen) {
        const one = await guarded(admission, advance({ ...context, onto, admission }, heads));
        if (one) found.push(one);
      }
      for (const one of apart(found, [...green.values()])) green.set(one.admission.task.id, one);
      const chosen: Admission[] = [];
      for (const admission of admissions) {
        const one = green.get(admission.task.id);
        if (one && (await mergesPlainly(context, one, onto.tip))) chosen.push(admission);
      }
      return chosen;
    },

    async ship(onto, stack, verdict) {
      let parent: CommitId | undefined = stack.base;
      for (const layer of stack.layers) {
        const ready = green.get(layer.admission.task.id);
        if (!parent || !ready) break;
        const { request: judged, method } = ready;
        const turn = { ...context, onto, admission: layer.admission };
        parent = await guarded(layer.admission, mergeLayer(turn, { layer, stack, verdict, judged, method, parent }));
      }
      // Any that did not merge are still queued, and the next pass finds out why.
      return { kind: 'moved' };
    },
  };
}

/** Of those that change one file, only the first merges in this pass. The others are then brought up to date. */
function apart(candidates: ReadyPull[], chosen: ReadyPull[]): ReadyPull[] {
  const taken = new Set(chosen.flatMap(({ paths }) => paths));
  return candidates.filter(({ paths }) => {
    if (paths.some((path) => taken.has(path))) return false;
    for (const path of paths) taken.add(path);
    return true;
  });
}
