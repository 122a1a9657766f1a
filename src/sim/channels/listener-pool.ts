/**
 * One address on which the workers of a cluster listen. Each connection goes to the next worker in turn, passing over those
 * that have yet to accept an earlier one. What a worker has not accepted when it stops goes to the others.
 */
import { setMember } from "../../types/members";
import { Endpoint } from "./endpoint";

export class ListenerPool {
  /** The next in turn is first. */
  private readonly members: Endpoint[] = [];

  /** `onEmpty` runs when the last member has closed. */
  constructor(
    readonly port: number,
    private readonly onEmpty: () => void,
  ) {}

  join(): Endpoint {
    const member = new Endpoint("other");
    this.members.push(member);
    setMember(member, "heir", () => this.next(member));
    setMember(member, "onClose", () => {
      this.members.splice(this.members.indexOf(member), 1);
      if (this.members.length === 0) this.onEmpty();
    });
    return member;
  }

  next(except?: Endpoint): Endpoint | undefined {
    const { members } = this;
    const others = members.filter((member) => member !== except);
    const fewest = Math.min(...others.map(({ unreadEvents }) => unreadEvents));
    const chosen = others.find(({ unreadEvents }) => unreadEvents === fewest);
    if (chosen) members.push(...members.splice(members.indexOf(chosen), 1));
    return chosen;
  }
}
