import type { FormEvent } from 'react';
import { Problem } from '../ui/parts.tsx';
import { setToken, tokenIn } from './api.ts';

export function SignIn({ refused, onSignIn }: { refused: boolean; onSignIn(): void }) {
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const pasted = String(new FormData(event.currentTarget).get('token')).trim();
    setToken(tokenIn(pasted) ?? pasted);
    onSignIn();
  };
  return (
    <main className="sign-in">
      <form className="card stack" onSubmit={submit}>
        <h1 className="brand">Assay</h1>
        {refused && <Problem error="That token is not this server's." hint="Each start makes a new one." />}
        <p>
          Open the link that <code>assay serve</code> printed, or paste it or its token here.
        </p>
        <label className="field">
          Token
          <input name="token" type="password" autoComplete="off" required />
        </label>
        <button type="submit" className="button primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
