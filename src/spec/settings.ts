import {
  DEFAULT_CLOCK_FAULT_MS,
  DEFAULT_LIMITS,
  DEFAULT_NETWORK_DELAY_MS,
  DEFAULT_RECOVER_WITHIN_MS,
} from "../types/limits";
import type { Limits } from "../types/limits";
import { FAMILIES } from "../types/plan";
import type { Family } from "../types/plan";
import type { Guarantee, Survives } from "./api";
import type { Definition } from "./definition";

/** A spec's options, with every default filled in. */
export interface Settings {
  survives: Survives;
  families: readonly Family[];
  processes: number;
  clients: number;
  refusals: readonly string[];
  scalesMs: readonly number[];
  recoverWithinMs: number;
  pauseMs: number;
  jumpMs: number;
  network: { guarantee: Guarantee; delayMs: number };
  programs: Readonly<Record<string, string>>;
  mayCrash: readonly string[];
  limits: Limits;
}

export function settingsOf(definition: Definition): Settings {
  const { survives = { kill: "durable" }, timing, processes = 1, limits = {} } = definition;
  const model = definition.kind === "model" ? definition : undefined;
  const clock = typeof survives.clock === "object" ? survives.clock : {};
  const { network } = survives;
  return {
    survives,
    families: FAMILIES.filter((family) => survives[family] !== undefined),
    processes,
    clients: model?.clients ?? 1,
    refusals: model?.refusals ?? [],
    scalesMs: timing?.scalesMs ?? [],
    recoverWithinMs: timing?.recoverWithinMs ?? DEFAULT_RECOVER_WITHIN_MS,
    pauseMs: clock.pauseMs ?? DEFAULT_CLOCK_FAULT_MS,
    jumpMs: clock.jumpMs ?? DEFAULT_CLOCK_FAULT_MS,
    network: {
      guarantee: typeof network === "string" ? network : "durable",
      delayMs: (typeof network === "object" ? network.delayMs : undefined) ?? DEFAULT_NETWORK_DELAY_MS,
    },
    programs: definition.programs ?? {},
    mayCrash: definition.mayCrash ?? [],
    limits: { ...DEFAULT_LIMITS, ...Object.fromEntries(Object.entries(limits).filter(([, value]) => value)) },
  };
}
