// The tokens that admit to this server, for an admin to make, renew and revoke.

import { go } from "../address.js";
import { post, remove } from "../api.js";
import { ROLES } from "../declared.js";
import { Form, FormField } from "../parts/controls.js";
import { Dialog } from "../parts/dialog.js";
import { Empty, Failure, Loaded, Notice, Title } from "../parts/notices.js";
import { Table, column, columnsOf } from "../parts/table.js";
import { useAction, useResource } from "../requests.js";
import { Session, signIn } from "../session.js";
import { html, useContext, useState } from "../view.js";
import { moment } from "../words.js";

const token = columnsOf("tokens");
const COLUMNS = [
  token("name", { kind: "name lead", show: (name) => html`<strong>${name}</strong>` }),
  token("role"),
  token("created_at", { title: "Made", show: moment }),
  token("revoked_at", { title: "Revoked", show: moment }),
];
const RIGHTS = {
  read: "May query.",
  submit: "May also add jobs, and change its own.",
  admin: "May do everything.",
};
const CONSEQUENCES = {
  Renew: "The old token stops working. The new one has its role, and owns its jobs.",
  Revoke: "It stops working at once, also where it is signed in. Its jobs stay.",
};

export function Tokens() {
  const session = useContext(Session);
  const tokens = useResource("api/tokens");
  const action = useAction();
  const [asking, setAsking] = useState(null);
  const act = (task) => action.run(() => task().then(tokens.again));

  async function create(wanted) {
    const { token: secret } = await post("api/tokens", wanted);
    // As news it stays in sight even if this token has just ended the session.
    go(
      "#/tokens",
      html`Copy the token of ${wanted.name} now, as it cannot be shown again: <code>${secret}</code>`,
    );
    if (!session.guarded || wanted.name === session.name) await signIn(secret);
  }
  const tasks = {
    Renew: ({ name, role }) => create({ name, role, replace: true }),
    Revoke: ({ name }) => remove(`api/tokens/${encodeURIComponent(name)}`),
  };
  const button = (verb, row) => html`
    <button class="small" aria-label="${verb} ${row.name}" onClick=${() => setAsking({ verb, row })}>${verb}</button>
  `;
  const actions = (row) =>
    html`<div class="row">${button("Renew", row)}${!row.revoked_at && button("Revoke", row)}</div>`;
  const list = ({ records }) =>
    records.length
      ? html`<${Table} label="Tokens" columns=${[...COLUMNS, column("Actions", actions, "lead")]} records=${records} />`
      : html`<${Empty} title="No tokens yet">Make one for each colleague, and each program that submits.<//>`;
  return html`
    <header>
      <${Title}>Tokens<//>
      <p class="muted">Each admits its holder in one role: to this page, the API and the command line.</p>
    </header>
    <${Failure} ...${action} />
    <${NewToken} isFirst=${!session.guarded} onWanted=${(wanted) => act(() => create(wanted))} />
    <section class="card flush"><${Loaded} of=${tokens}>${list}<//></section>
    ${
      asking &&
      html`
        <${Dialog} question="${asking.verb} the token of ${asking.row.name}?" verb=${asking.verb} danger
          onClose=${() => setAsking(null)} onAgree=${() => act(() => tasks[asking.verb](asking.row))}>
          <p class="muted">${CONSEQUENCES[asking.verb]}</p>
        <//>
      `
    }
  `;
}

/** The first is an admin's, or nobody could make a second here. */
function NewToken({ isFirst, onWanted }) {
  const [name, setName] = useState("");
  const [chosen, setChosen] = useState("submit");
  const role = isFirst ? "admin" : chosen;
  return html`
    <${Form} class="card panel" onSubmit=${() => onWanted({ name: name.trim(), role })}>
      ${
        isFirst &&
        html`
          <${Notice} kind="warning">
            This server is open to all. From the first token on it admits nobody without one, so make your own first.
          <//>
        `
      }
      <div class="fields roomy">
        <${FormField} declared=${{ label: "Holder", hint: "Who will own the jobs that it submits." }} value=${name}
          onChange=${setName} />
        <${FormField} declared=${{ label: "Role", choices: ROLES, hint: RIGHTS[role] }} value=${role}
          disabled=${isFirst} onChange=${setChosen} />
      </div>
      <div class="row"><button class="primary">Make a token</button></div>
    <//>
  `;
}
