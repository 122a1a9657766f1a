/**
 * Remembers what the model has answered while one event is judged. Candidates share their states, as alternatives of one
 * another, so the same question comes many times. The model is pure, and need be asked only once.
 */
import type { State } from "./rules";

export class Answers<Answer> {
  private readonly topics: { operation: object; variant: unknown; byState: Map<string | State, Answer> }[] = [];

  /** `variant` stands for all else on which the answer depends. */
  to(operation: object, variant: unknown, state: State, ask: () => Answer): Answer {
    let topic = this.topics.find((each) => each.operation === operation && each.variant === variant);
    if (!topic) this.topics.push((topic = { operation, variant, byState: new Map() }));
    const { identity } = state;
    let answer = topic.byState.get(identity);
    if (answer === undefined) topic.byState.set(identity, (answer = ask()));
    return answer;
  }

  forget(): void {
    this.topics.length = 0;
  }
}
