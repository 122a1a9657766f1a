/**
 * V8 puts a function that is written as `object.key = () => {}` straight into the old generation, from where it keeps
 * its whole run alive until a full collection. One that is passed as an argument dies young.
 */
export function setMember<T extends object, Key extends PropertyKey>(
  object: T,
  key: Key,
  member: Key extends keyof T ? T[Key] : unknown,
): T {
  (object as Record<PropertyKey, unknown>)[key] = member;
  return object;
}
