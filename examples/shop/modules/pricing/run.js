function sum(lines, key) {
  return lines.reduce((total, line) => total + line[key] * line.quantity, 0);
}

function discountOf(subtotal, code) {
  if (code === undefined) return 0;
  if (code === 'TEN') return Math.floor(subtotal / 10);
  if (code === 'FIVER') return subtotal >= 2000 ? 500 : 0;
  throw Object.assign(new Error(`There is no code ${code}.`), { code: 'ECODE' });
}

function shippingOf(grams, cents) {
  if (grams === 0 || cents >= 7500) return 0;
  const kilograms = Math.ceil(grams / 1000);
  return 400 + 150 * (kilograms - 1);
}

export function quote({ lines, code }) {
  const subtotal = sum(lines, 'cents');
  const discount = discountOf(subtotal, code);
  const shipping = shippingOf(sum(lines, 'grams'), subtotal - discount);
  return { subtotal, discount, shipping, net: subtotal - discount + shipping };
}
