const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5z';

const PATHS = {
  good: 'm3 8.5 3.5 3.5L13 4.5',
  bad: 'm4 4 8 8m0-8-8 8',
  warn: 'M8 2 1.5 13.5h13zM8 6.5v3m0 1.9v.1',
  busy: 'M8 2a6 6 0 1 0 6 6',
  idle: 'M4 8h8',
  plus: 'M8 3v10M3 8h10',
  pause: 'M5.5 3v10m5-10v10',
  play: 'M4.5 2.5v11L13 8z',
  save: 'M8 2v8m-3.5-3.5L8 10l3.5-3.5M2.5 13.5h11',
  theme: `${RING}M8 1.75v12.5M8 5h5.4M8 8h6.2M8 11h5.4`,
  projects: 'M2 2h5v5H2zM9 2h5v5H9zM2 9h5v5H2zM9 9h5v5H9z',
  inbox: 'M1.5 9 3.5 2.5h9l2 6.5v4.5h-13zm0 0h4l1 2h3l1-2h4',
  fleet: 'M1.5 8h3l2-5 3 10 2-5h3',
  tasks: 'm2 4 1.2 1.2L5.5 3M8 4h6M2 11l1.2 1.2L5.5 10M8 11h6',
  atlas: 'M5.5 1.5h5v4h-5zM1.5 10.5h5v4h-5zM9.5 10.5h5v4h-5zM8 5.5V8M4 10.5V8h8v2.5',
  lens: 'M7 2a5 5 0 1 0 0 10A5 5 0 0 0 7 2zm3.7 8.7L14 14',
  incidents: 'M3 14V2.5h10L10.5 6 13 9.5H3',
  log: 'M3 3h10M3 6.3h10M3 9.7h10M3 13h6',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
