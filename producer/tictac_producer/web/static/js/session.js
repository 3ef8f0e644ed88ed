// Whether this browser is signed in. Its tabs share the session, and see each other change it.

import { SESSION, post, remove } from "./api.js";
import { useResource } from "./requests.js";
import { createStore } from "./store.js";

const changes = createStore(0);
const recheck = () => changes.set(changes.get() + 1);

addEventListener("storage", (event) => event.key === SESSION && recheck());
addEventListener("unauthorized", recheck);
addEventListener("pageshow", (event) => event.persisted && recheck());

/** A resource of {guarded, admitted}. */
export const useSession = () => useResource("session", { version: changes.use() });

export async function signIn(token) {
  const { admitted, ...session } = await post("session", { token });
  if (!admitted) throw new Error("that is not this server’s token");
  localStorage.setItem(SESSION, JSON.stringify(session));
  recheck();
}

export async function signOut() {
  await remove("session");
  localStorage.removeItem(SESSION);
  recheck();
}
