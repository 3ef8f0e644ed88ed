// Asks for a token. The browser keeps a session, never the token itself.

import { Form } from "../parts/controls.js";
import { Failure, Title } from "../parts/notices.js";
import { useAction } from "../requests.js";
import { signIn } from "../session.js";
import { html, useLayoutEffect, useRef } from "../view.js";

export function SignIn() {
  const token = useRef(null);
  const { run, error } = useAction();
  useLayoutEffect(() => (token.current.focus(), token.current.select()), [error]);

  return html`
    <${Form} class="card panel sign-in" onSubmit=${() => run(() => signIn(token.current.value))}>
      <${Title}>Sign in<//>
      <p class="muted">
        Enter the token that an admin made for you, or the server’s own <code>TICTAC_API_TOKEN</code>.
      </p>
      <div class="labelled">
        <label for="token">Token</label>
        <input id="token" ref=${token} type="password" required autocomplete="current-password" />
      </div>
      <${Failure} error=${error} />
      <button class="primary">Sign in</button>
    <//>
  `;
}
