import '../ui/index.css';
import './shell.css';
import './rows.css';
import { createRoot } from 'react-dom/client';
import { setToken } from './api.ts';
import { App } from './app.tsx';

const root = createRoot(document.getElementById('root') as HTMLElement);
let signIns = 0;

/** Takes the token out of the address, where a screenshot or a bookmark would keep it. */
function takeToken(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token === null) return false;
  setToken(token);
  history.replaceState(null, '', '/');
  return true;
}

function start(): void {
  root.render(<App key={++signIns} onSignIn={start} />);
}

addEventListener('hashchange', () => takeToken() && start());
takeToken();
start();
