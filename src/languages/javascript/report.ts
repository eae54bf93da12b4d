import * as z from 'zod/mini';
import type { ReportEntry, TestStatus } from '../shared/report.ts';
import type { Sources } from '../shared/sources.ts';

const jestReport = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      message: z.optional(z.string()),
      assertionResults: z.array(
        z.object({
          ancestorTitles: z.array(z.string()),
          title: z.string(),
          status: z.string(),
          duration: z.nullish(z.number()),
          invocations: z.nullish(z.number()),
          meta: z.optional(z.object({ typecheck: z.optional(z.unknown()) })),
          failureMessages: z.nullish(z.array(z.nullable(z.string()))),
        }),
      ),
    }),
  ),
});

// Vitest reports only a stack, and that of a timeout starts with a placeholder.
const VITEST_TIMEOUT = /^Error: STACK_TRACE_ERROR$/gm;

const statusOf = (word: string): TestStatus => (word === 'passed' || word === 'failed' ? word : 'skipped');

/** Jest's JSON report, which Vitest writes too. */
export function readJestJson(text: string, sources: Sources): ReportEntry[] {
  return jestReport.parse(JSON.parse(text)).testResults.flatMap(({ name, status, message, assertionResults }) => {
    const file = sources.fileAt(name);
    const tests: ReportEntry[] = assertionResults.map((test) => ({
      file,
      name: [...test.ancestorTitles.filter(Boolean), test.title].join(' > '),
      status: statusOf(test.status),
      ms: test.duration ?? undefined,
      // Code under test can set its own `meta`, but the runner times whatever it runs.
      typesOnly: test.meta?.typecheck === true && test.duration == null ? true : undefined,
      // Jest counts the tries. Vitest keeps the errors of the earlier ones.
      retried:
        (test.invocations ?? 1) > 1 || (test.status === 'passed' && test.failureMessages?.length) ? true : undefined,
      message: test.failureMessages?.join('\n').replace(VITEST_TIMEOUT, 'Error: It ran out of time.'),
    }));
    const explained = status === 'failed' ? tests.some((test) => test.status === 'failed') : tests.length > 0;
    return explained ? tests : [...tests, { file, status: statusOf(status), message }];
  });
}
