import { call } from 'assay-kernel/calls';

export function bill({ cart, country, code }) {
  if (cart.isOpen) throw Object.assign(new Error('Close the cart first.'), { code: 'EOPEN' });
  const { net } = call('pricing.quote', { lines: cart.lines, code });
  return { net, ...call('tax.add', { cents: net, country }) };
}
