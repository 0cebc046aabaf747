import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { signIn, signInProblem } from "../farm/session.js";
import { useTitle } from "../parts/use-title.js";

export function SignIn(): JSX.Element {
  const token = useRef<HTMLInputElement>(null);
  useTitle("Sign in");
  useEffect(() => token.current?.focus(), []);
  const submit = (event: Event): void => {
    event.preventDefault();
    void signIn(token.current?.value ?? "");
  };
  return (
    <main class="sign-in">
      <form onSubmit={submit}>
        <img src="/icon.svg" alt="" />
        <h1>Sign in to Rayfarm</h1>
        <label class="field">
          User token
          <input ref={token} type="password" autocomplete="current-password" required />
        </label>
        {signInProblem.value && (
          <p class="callout" data-tone="bad" role="alert">
            {signInProblem.value}
          </p>
        )}
        <button class="button primary">Sign in</button>
        <p class="muted">
          <code>rayfarm token</code> prints it on the coordinator's machine. With Docker:
          <code class="command">docker compose exec coordinator rayfarm token</code>
        </p>
      </form>
    </main>
  );
}
