import { call } from 'assay-kernel/calls';

function requireThat(condition, code, message) {
  if (!condition) throw Object.assign(new Error(message), { code });
}

export function add({ cart, name, quantity }) {
  requireThat(cart.isOpen, 'ECLOSED', 'The cart is closed.');
  const product = call('catalog.find', { name });
  const before = cart.lines.find((line) => line.name === product.name);
  const line = { ...product, quantity: quantity + (before?.quantity ?? 0) };
  return { isOpen: true, lines: [...cart.lines.filter((other) => other !== before), line] };
}

export function close({ cart }) {
  requireThat(cart.isOpen, 'ECLOSED', 'The cart is closed.');
  requireThat(cart.lines.length > 0, 'EEMPTY', 'The cart is empty.');
  return { isOpen: false, lines: cart.lines };
}
