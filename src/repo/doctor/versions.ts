import { openBase } from '../../judge/run/base.ts';
import type { JudgeContext } from '../../judge/verdict.ts';
import type { CommitId } from '../../kernel/git/repository.ts';
import { commandsOf } from '../../kernel/policy/policy.ts';
import { allOf } from '../../languages/languages.ts';
import { isWithin } from '../../languages/shared/pin.ts';
import { findProgram } from '../../util/programs.ts';
import { type DoctorNote, ok, warning } from './finding.ts';

/** Holds each version that the project names against the one that its checks get. */
export async function examineVersions(commit: CommitId, context: JudgeContext): Promise<DoctorNote[]> {
  const { pins, machine, policy } = await openBase(commit, context);
  const { image } = machine.sandbox;
  return pins.flatMap(({ program, version, file }) => {
    const found = machine.toolchain[program];
    if (!found) return [];
    if (isWithin(found, version)) return ok(`${program} ${found}, as ${file} asks`);
    const { followedBy } = allOf(({ toolchain }) => toolchain?.pin).find((pin) => pin.program === program) ?? {};
    if (followedBy?.test([image ? '' : findProgram(program), ...commandsOf(policy)].join(' '))) return [];
    const hint = image
      ? 'If a check fails for that, put that version in the image.'
      : 'If a check fails for that, install that version with your version manager, and put it first on your PATH.';
    return warning(`${file} asks for ${program} ${version}, but the checks run on ${found}.`, hint);
  });
}
