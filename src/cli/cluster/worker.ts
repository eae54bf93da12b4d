import { runWorker } from '../../assay.ts';
import { interruptSignal } from '../interrupt.ts';
import { printAside } from '../ui/output.ts';
import { printable } from '../ui/style.ts';

export async function worker({ labels = [], ...options }: { cluster: string; lanes: number; labels?: string[] }) {
  await runWorker({
    ...options,
    labels,
    signal: interruptSignal(),
    onNotice: (text) => printAside(printable(text)),
    onReady({ name, keyFile, publicKey }) {
      printAside(`Worker ${name} is ready. Ctrl-C stops it, and hands its work back.
A wave takes its verdicts only once its key is enrolled. To do that, run this in the repository, on the target:

cat > ${keyFile} <<'END'
${publicKey}END
git add ${keyFile} && git commit -m "Enrol a worker" ${keyFile}
`);
    },
  });
}
