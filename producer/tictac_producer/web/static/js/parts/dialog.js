// A question that must be answered before going on. It is open for as long as it is drawn.

import { html, useLayoutEffect, useRef } from "../view.js";
import { Form } from "./controls.js";

/** `onClose` is called whatever the answer, and `onAgree` after it. */
export function Dialog({ question, verb, refusal = "Not now", danger, onAgree, onClose, children }) {
  const dialog = useRef(null);
  useLayoutEffect(() => dialog.current.showModal(), []);

  function close() {
    dialog.current.close(); // which hands the focus back
    onClose();
  }

  return html`
    <dialog class="card" ref=${dialog} aria-label=${question} onClose=${onClose}>
      <${Form} class="panel" onSubmit=${() => (close(), onAgree())}>
        <h2>${question}</h2>
        ${children}
        <div class="row">
          <button type="button" onClick=${close}>${refusal}</button>
          <button class=${danger ? "danger" : "primary"}>${verb}</button>
        </div>
      <//>
    </dialog>
  `;
}
