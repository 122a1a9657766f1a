/**
 * memfs's `Node` and `Link` as base classes, without their constructors. Those read the real clock and the real user,
 * and build event fan-outs and path arrays, none of which a simulated disk may have or wants to pay for.
 */
import { Link } from "@jsonjoy.com/fs-core/lib/Link";
import { Node } from "@jsonjoy.com/fs-core/lib/Node";

function methodsOf<Instance>(original: { prototype: Instance }): new () => Instance {
  function Bare(): void {}
  Bare.prototype = original.prototype;
  return Bare as unknown as new () => Instance;
}

export const MemfsNode = methodsOf<Node>(Node);
export const MemfsLink = methodsOf<Link>(Link);
