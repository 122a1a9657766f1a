/** The traps of a `process.env` whose names ignore case. A variable keeps the spelling with which it was first set. */
type Variables = Record<string, string>;

function spelling(env: Variables, name: string | symbol): string | symbol {
  if (typeof name === "symbol" || Object.hasOwn(env, name)) return name;
  const wanted = name.toUpperCase();
  return Object.keys(env).find((known) => known.toUpperCase() === wanted) ?? name;
}

export const IGNORING_CASE: ProxyHandler<Variables> = {
  get: (env, name) => Reflect.get(env, spelling(env, name)) as unknown,
  has: (env, name) => Reflect.has(env, spelling(env, name)),
  getOwnPropertyDescriptor: (env, name) => Reflect.getOwnPropertyDescriptor(env, spelling(env, name)),
  deleteProperty: (env, name) => Reflect.deleteProperty(env, spelling(env, name)),
  set: (env, name, value) => Reflect.set(env, spelling(env, name), `${value}`),
  defineProperty: (env, name, { value }) => Reflect.set(env, spelling(env, name), `${value}`),
};
