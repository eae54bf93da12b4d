import {
  Background,
  Controls,
  type Node,
  type NodeProps,
  ReactFlow,
  useReactFlow,
  useViewport,
  type Viewport,
  ViewportPortal,
} from '@xyflow/react';
import {
  createContext,
  type ReactNode,
  useContext,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import { type Box, type Layout, layOut, pathOf, type Rect } from './layout.ts';
import './graph.css';

/** A larger graph draws only what is in view. */
const MOST_DRAWN = 60;
/** The edges in view are worked out again after a move of this much. */
const BAND = 400;
const MARGIN = 32;
const LEAST_READABLE_ZOOM = 0.6;

interface Size {
  width: number;
  height: number;
}

export interface GraphProps {
  label: string;
  boxes: Box[];
  selected: string | undefined;
  /** Where the view starts if the whole graph would be too small to read. */
  start?: string;
  onSelect(id: string): void;
  /** What the box's button holds, and its class. */
  draw(id: string): { className: string; content: ReactNode };
}

const Drawing = createContext<GraphProps | undefined>(undefined);
const NODE_TYPES = { box: BoxButton };

export function Graph(props: GraphProps) {
  const { label, boxes, selected, start = boxes[0]?.id } = props;
  const frame = useRef<HTMLElement>(null);
  const [size, setSize] = useState<Size>();
  useLayoutEffect(() => setSize(frame.current?.getBoundingClientRect()), []);
  const layout = useMemo(() => layOut(boxes), [boxes]);
  const nodes = useMemo(() => [...layout.places].map(nodeOf), [layout]);
  return (
    <section ref={frame} className="graph" aria-label={label}>
      {size && (
        <Drawing value={props}>
          <ReactFlow
            width={size.width}
            height={size.height}
            nodes={nodes}
            nodeTypes={NODE_TYPES}
            defaultViewport={firstView(layout.bounds, layout.places.get(start ?? ''), size)}
            onlyRenderVisibleElements={nodes.length > MOST_DRAWN}
            minZoom={0.15}
            maxZoom={1.5}
            panOnScroll
            nodesDraggable={false}
            nodesConnectable={false}
            nodesFocusable={false}
            elementsSelectable={false}
            zoomOnDoubleClick={false}
            panActivationKeyCode={null}
            deleteKeyCode={null}
          >
            <Background gap={22} />
            <Edges layout={layout} selected={selected} />
            <Controls showInteractive={false} orientation="horizontal" />
            <Follow place={layout.places.get(selected ?? '')} id={selected} frame={frame.current} />
          </ReactFlow>
        </Drawing>
      )}
    </section>
  );
}

/** With its size and handles given, React Flow need not draw a node to measure it. */
function nodeOf([id, { x, y, width, height }]: [string, Rect]): Node {
  return { id, type: 'box', position: { x, y }, width, height, measured: { width, height }, handles: [], data: {} };
}

function firstView(bounds: Rect, start: Rect | undefined, { width, height }: Size): Viewport {
  const fit = Math.min(1, (width - MARGIN) / bounds.width, (height - MARGIN * 2) / bounds.height);
  const zoom = fit >= LEAST_READABLE_ZOOM ? fit : 0.85;
  const axis = (room: number, from: number, length: number, focus: number) => {
    if (length * zoom + MARGIN <= room) return room / 2 - (from + length / 2) * zoom;
    const [most, least] = [MARGIN - from * zoom, room - MARGIN - (from + length) * zoom];
    return Math.min(most, Math.max(least, room / 2 - focus * zoom));
  };
  const focus = start ?? bounds;
  return {
    zoom,
    x: axis(width, bounds.x, bounds.width, focus.x + focus.width / 2),
    y: axis(height, bounds.y, bounds.height, focus.y + focus.height / 2),
  };
}

function BoxButton({ id, positionAbsoluteX: x, positionAbsoluteY: y, width = 0, height = 0 }: NodeProps) {
  const graph = useContext(Drawing);
  const reveal = useReveal();
  if (!graph) return null;
  const { className, content } = graph.draw(id);
  return (
    <button
      type="button"
      className={`box ${className}`}
      aria-pressed={graph.selected === id}
      onClick={() => graph.onSelect(id)}
      onFocus={({ target }) => target.matches(':focus-visible') && reveal({ x, y, width, height }, target)}
    >
      {content}
    </button>
  );
}

/** Pans only if the place is out of sight. */
function useReveal(): (place: Rect, inside: Element | null) => void {
  const flow = useReactFlow();
  return ({ x, y, width, height }, inside) => {
    const room = inside?.closest('.graph')?.getBoundingClientRect();
    const { zoom, ...origin } = flow.getViewport();
    const [left, top] = [origin.x + x * zoom, origin.y + y * zoom];
    if (!room || (left >= 0 && top >= 0 && left + width * zoom <= room.width && top + height * zoom <= room.height))
      return;
    flow.setViewport({
      zoom,
      x: room.width / 2 - (x + width / 2) * zoom,
      y: room.height / 2 - (y + height / 2) * zoom,
    });
  };
}

function Follow({ id, place, frame }: { id?: string; place?: Rect; frame: Element | null }) {
  const reveal = useReveal();
  const followed = useRef(id);
  useEffect(() => {
    if (place && followed.current !== id) reveal(place, frame);
    followed.current = id;
  });
  return null;
}

/** Two paths for any number of edges, where React Flow's own would be a component each. */
function Edges({ layout: { edges }, selected }: { layout: Layout; selected?: string }) {
  const { y, zoom } = useViewport();
  const top = Math.floor(-y / zoom / BAND) * BAND;
  const bottom = Math.ceil((innerHeight - y) / zoom / BAND) * BAND;
  const inView = useMemo(
    () => edges.filter(({ through }) => through.some((at) => at.y < bottom) && through.some((at) => at.y > top)),
    [edges, top, bottom],
  );
  const all = useMemo(() => inView.map(pathOf).join(''), [inView]);
  const near = inView.filter(({ from, to }) => from === selected || to === selected);
  return (
    <ViewportPortal>
      <svg className="edges" aria-hidden="true">
        <path d={all} />
        <path d={near.map(pathOf).join('')} className="near" />
      </svg>
    </ViewportPortal>
  );
}
