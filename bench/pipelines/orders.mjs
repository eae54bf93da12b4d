import assert from 'node:assert';
import { Annotation, START, StateGraph } from '@langchain/langgraph';

const State = Annotation.Root({
  limit: Annotation(),
  prices: Annotation(),
  dear: Annotation(),
  total: Annotation(),
  report: Annotation(),
});
const graph = new StateGraph(State)
  .addNode('list', () => ({ prices: [5, 25, 40] }))
  .addNode('filter', ({ prices, limit }) => {
    const dear = prices.filter((price) => price > limit);
    assert(dear.length > 0);
    return { dear };
  })
  .addNode('sum', ({ prices }) => {
    const total = prices.reduce((sum, price) => sum + price, 0);
    assert(total > 0);
    return { total };
  })
  .addNode('format', ({ dear, total }) => ({ report: `${dear.length} dear, ${total} in all` }))
  .addEdge(START, 'list')
  .addEdge('list', 'filter')
  .addEdge('list', 'sum')
  .addEdge(['filter', 'sum'], 'format');
console.log((await graph.compile().invoke({ limit: 20 })).report);
