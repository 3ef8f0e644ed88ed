// Asks for the server's token. The browser keeps a session cookie, never the token itself.

import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { labelled } from "../parts/controls.js";
import { failure } from "../parts/notices.js";

export function signInView(onAdmitted) {
  const token = h("input", {
    type: "password",
    required: true,
    autofocus: true,
    autocomplete: "current-password",
  });
  const notices = h("div");

  async function onsubmit(event) {
    event.preventDefault();
    try {
      const { admitted } = await post("session", { token: token.value });
      if (!admitted) throw new Error("that is not this server’s token");
      onAdmitted();
    } catch (error) {
      fill(notices, failure(error));
      token.select();
    }
  }

  return h(
    "form.card.panel.sign-in",
    { onsubmit },
    h("h1", "Sign in"),
    h("p.muted", "Enter the ", h("code", "TICTAC_API_TOKEN"), " that this server was started with."),
    labelled("Token", token),
    notices,
    h("button.primary", "Sign in"),
  );
}
