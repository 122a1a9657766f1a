/** A simulated process behaves as the Node that runs powercut does. */
export const NODE_MAJOR = parseInt(process.versions.node);
