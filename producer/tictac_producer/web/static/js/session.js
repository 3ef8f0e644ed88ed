// Whether this browser is signed in. Its tabs share the cookie, so they tell each other of a change.

import { post, remove } from "./api.js";
import { useResource } from "./requests.js";
import { createStore } from "./store.js";

const changes = createStore(0);
const otherTabs = new BroadcastChannel("session");
const recheck = () => changes.set(changes.get() + 1);

otherTabs.onmessage = recheck;
addEventListener("unauthorized", recheck);
addEventListener("pageshow", (event) => event.persisted && recheck());

/** A resource of {guarded, admitted}. */
export const useSession = () => useResource("session", { version: changes.use() });

function announce() {
  otherTabs.postMessage("changed");
  recheck();
}

export async function signIn(token) {
  const { admitted } = await post("session", { token });
  if (!admitted) throw new Error("that is not this server’s token");
  announce();
}

export const signOut = () => remove("session").then(announce);
