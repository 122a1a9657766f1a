/** `node:cluster`, on top of simulated child processes. */
import type { EventEmitter } from "node:events";
import type { Kernel } from "../../sim/kernel";
import { CLUSTER_ID_VARIABLE } from "../../types/machine";
import type { Scope } from "../scope";
import { createMember } from "./member";
import { createPrimary } from "./primary";
import { notify, type Peer } from "./worker";

const workerIdOf = (kernel: Kernel): string | undefined =>
  kernel.inherited?.ipc === undefined ? undefined : kernel.env[CLUSTER_ID_VARIABLE];

export function createCluster(scope: Scope): EventEmitter {
  const id = workerIdOf(scope.kernel);
  return id ? createMember(scope, Number(id)) : createPrimary(scope);
}

/** A worker joins its cluster as it starts, even if it never imports the module. */
export function joinCluster(scope: Scope): void {
  if (!workerIdOf(scope.kernel)) return;
  scope.get(createCluster);
  notify(scope.builtin("process") as Peer, { act: "online" });
}
