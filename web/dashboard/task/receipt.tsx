import { printable } from '../../../src/cli/ui/printable.ts';
import type { ReceiptView } from '../../../src/server/dashboard/views.ts';
import { Badge } from '../../ui/badge.tsx';
import { joined, short } from '../../ui/format.ts';
import { Card, Facts, keyed, Problem } from '../../ui/parts.tsx';
import { Value } from '../../ui/text.tsx';
import { Checks } from '../evidence.tsx';
import { Live, useProject } from '../project.tsx';
import { hrefOf } from '../route.ts';

export function Receipt({ commit }: { commit: string }) {
  return (
    <Live<ReceiptView> path={`/receipts/${commit}`} version={commit}>
      {(receipt) => (
        <Card title="Receipt" aside={<Badge state={receipt.valid ? 'valid' : 'invalid'} />}>
          <div className="padded stack tight">
            {receipt.valid ? <Verified {...receipt} /> : <Problem {...receipt} />}
            <code className="block">assay receipt verify {short(commit)}</code>
          </div>
        </Card>
      )}
    </Live>
  );
}

function Verified({ commit, tree, signer, keyring, predicate }: ReceiptView & { valid: true }) {
  const { id } = useProject();
  const { ran, log, approvals } = predicate;
  return (
    <>
      <Facts
        rows={{
          Commit: <code>{short(commit)}</code>,
          Tree: <code>{short(tree)}</code>,
          'Ran on':
            ran.on === 'own-tree'
              ? "This commit's own files"
              : `The last commit of its merge batch, ${short(ran.commit)}`,
          Key: <code title={`From ${keyring}`}>{signer}</code>,
          Log: <a href={hrefOf(id, 'log', log.seq)}>Line {log.seq}</a>,
          Approved:
            approvals.length > 0 &&
            keyed(approvals).map(([key, { code, by }]) => <p key={key}>{printable(joined(code, by))}</p>),
        }}
      />
      <details>
        <summary className="small">All that was signed</summary>
        <div className="stack tight">
          <Checks {...predicate} />
          <Value value={predicate} />
        </div>
      </details>
    </>
  );
}
