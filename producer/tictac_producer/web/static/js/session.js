// Who is signed in, and what they may do. A browser's tabs share the session, and see each other change it.

import { SESSION, post, remove } from "./api.js";
import { ROLES } from "./declared.js";
import { useResource } from "./requests.js";
import { createStore } from "./store.js";
import { createContext, useContext } from "./view.js";

const changes = createStore(0);
const recheck = () => changes.set(changes.get() + 1);

addEventListener("storage", (event) => event.key === SESSION && recheck());
addEventListener("unauthorized", recheck);
addEventListener("pageshow", (event) => event.persisted && recheck());

/** A resource of {guarded, admitted, name, role}. */
export const useSession = () => useResource("session", { version: changes.use() });

/** It provides the session to the views. The server has the last word: they only hide what it would refuse. */
export const Session = createContext({});

export const hasRole = (session, role) => ROLES.indexOf(session?.role) >= ROLES.indexOf(role);
export const useRole = (role) => hasRole(useContext(Session), role);

/** Whether the user may review, cancel, retry and delete a job. */
export function useMayChange(job) {
  const session = useContext(Session);
  return hasRole(session, job?.owner && job.owner === session.name ? "submit" : "admin");
}

export async function signIn(token) {
  const { admitted, ...session } = await post("session", { token });
  if (!admitted) throw new Error("this server knows no such token, or it is revoked");
  localStorage.setItem(SESSION, JSON.stringify(session));
  recheck();
}

export async function signOut() {
  await remove("session");
  localStorage.removeItem(SESSION);
  recheck();
}
