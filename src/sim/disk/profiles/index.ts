/** Profiles by name. This loads none of the disk, so the main thread can check a name cheaply. */
import { ensure } from "../../../types/errors";
import { PROFILES } from "./list";
import type { Profile } from "./profile";

export type { CrashRules, Profile } from "./profile";

export type ProfileName = (typeof PROFILES)[number]["name"];

export const PROFILE_NAMES: readonly ProfileName[] = PROFILES.map(({ name }) => name);
export const DEFAULT_PROFILE: ProfileName = PROFILES[0].name;

/** Names from users and from files are checked where they come in. */
export function profileNamed(name: string): Profile {
  const profile = PROFILES.find((each) => each.name === name);
  ensure(profile !== undefined, "a plan names a known file-system profile");
  return profile;
}
