import { AssayError } from '../../kernel/errors.ts';
import type { Reason } from '../../kernel/reason.ts';
import type { StepEvidence } from '../../kernel/receipts/evidence.ts';
import type { Files } from '../../kernel/tree.ts';
import type { Module } from '../module.ts';
import type { VerifyContext } from '../verify.ts';
import type { Examined } from './conform.ts';

export async function runTests(
  _module: Module,
  _tests: Files,
  _audience: Reason['audience'],
  _context: VerifyContext,
): Promise<Examined & { tripwire: StepEvidence }> {
  throw new AssayError('no-runner', 'This version judges modules by conformance cases only.');
}
