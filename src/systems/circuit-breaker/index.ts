export { CircuitBreaker } from "./breaker";
export type { CircuitState } from "./breaker";
export type { CircuitBreakerOptions } from "./options";
