// A chain of N trivial nodes in LangGraph JS, with its SQLite checkpointer.
import { Annotation, END, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';

const length = Number(process.argv[2]);
const graph = new StateGraph(Annotation.Root({ count: Annotation() }));
for (let index = 0; index < length; index++) {
  graph.addNode(`n${index}`, ({ count }) => ({ count: count + 1 }));
  graph.addEdge(index === 0 ? START : `n${index - 1}`, `n${index}`);
}
const app = graph
  .addEdge(`n${length - 1}`, END)
  .compile({ checkpointer: SqliteSaver.fromConnString('checkpoints.db') });
const { count } = await app.invoke({ count: 0 }, { recursionLimit: length + 1, configurable: { thread_id: 'bench' } });
if (count !== length) throw new Error(`The chain counted to ${count}.`);
