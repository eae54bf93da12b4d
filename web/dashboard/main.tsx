import '../ui/index.css';
import './shell.css';
import './rows.css';
import { createRoot } from 'react-dom/client';
import { setToken, TOKEN_KEY, tokenIn } from './api.ts';
import { App } from './app.tsx';

const root = createRoot(document.getElementById('root') as HTMLElement);
let signIns = 0;

/** Takes the token out of the address, where a screenshot or a bookmark would keep it. The tab stays where it was. */
function takeToken(before = ''): boolean {
  const token = tokenIn(location.hash);
  if (token === null) return false;
  setToken(token);
  history.replaceState(null, '', `/${before.startsWith('#/') ? before : ''}`);
  return true;
}

function start(): void {
  root.render(<App key={++signIns} onSignIn={start} />);
}

addEventListener('hashchange', ({ oldURL }) => takeToken(new URL(oldURL).hash) && start());
// To sign in in one tab is to do so in all.
addEventListener('storage', ({ key, newValue }) => {
  if (key !== TOKEN_KEY || !newValue) return;
  setToken(newValue);
  start();
});
takeToken();
start();
