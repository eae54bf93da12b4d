import { closest } from 'fastest-levenshtein';

interface Product {
  name: string;
  cents: number;
  grams: number;
}

const PRODUCTS: Product[] = [
  { name: 'tea', cents: 450, grams: 100 },
  { name: 'mug', cents: 900, grams: 350 },
  { name: 'kettle', cents: 3900, grams: 1200 },
];

export function find({ name }: { name: string }): Product {
  const wanted = name.trim().toLowerCase();
  const product = PRODUCTS.find((one) => one.name === wanted);
  if (product) return product;
  const nearest = closest(
    wanted,
    PRODUCTS.map((one) => one.name),
  );
  throw Object.assign(new Error(`There is no ${name}. Did you mean ${nearest}?`), { code: 'EUNKNOWN' });
}
