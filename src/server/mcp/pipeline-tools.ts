import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import * as z from 'zod/mini';
import { auditRun } from '../../pipeline/audit/audit.ts';
import { grammarSummary, languagePrompt } from '../../pipeline/grammar.ts';
import { described } from '../../util/arguments.ts';
import { executeInput, inspectInput, type Pipelines, validateInput } from '../pipelines.ts';
import { addTool } from './tool.ts';

const runLog = z.union([z.string(), z.record(z.string(), z.unknown())]);

export function addPipelineTools(server: McpServer, pipelines: Pipelines): void {
  addResource(server, 'grammar', 'application/json', "The pipeline language's grammar, levels and types.", () =>
    JSON.stringify(grammarSummary()),
  );
  addResource(server, 'guide', 'text/plain', 'How to write a pipeline, with examples.', languagePrompt);

  addTool(server, 'aether_validate', {
    description:
      'Find every fault in a pipeline without running it. The resource assay://guide teaches the language (Aether).',
    input: validateInput,
    readOnly: true,
    run: (input) => pipelines.validate(input),
  });
  addTool(server, 'aether_execute', {
    description:
      "Run a pipeline in a sandbox, and get its log: the ledger of values, and each node's status and output. " +
      'A node that fails is in the log, so read sys.global_status. The resource assay://guide teaches the language.',
    input: executeInput,
    readOnly: false,
    run: (input, { signal }) => pipelines.execute(input, signal),
  });
  addTool(server, 'aether_inspect', {
    description: "Get an earlier run's log.",
    input: inspectInput,
    readOnly: true,
    run: (input) => pipelines.inspect(input),
  });
  addTool(server, 'aether_audit', {
    description: "Get a report on a run's log: its failures, repairs, unchecked results and integrity.",
    input: z.strictObject({
      execution_log: described(runLog, 'The log that aether_execute gave, as text or as an object.'),
    }),
    readOnly: true,
    run: async ({ execution_log }) => ({ report: (await auditRun(execution_log)).report }),
  });
}

function addResource(server: McpServer, name: string, mimeType: string, description: string, read: () => string): void {
  const uri = `assay://${name}`;
  const answer = () => ({ contents: [{ uri, mimeType, text: read() }] });
  server.registerResource(name, uri, { description, mimeType }, answer);
}
