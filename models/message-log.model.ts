// The message daemon as it ships: a child process, started by its entry file, and three clients on its socket.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defineModel } from "powercut";
import { clientCommands } from "./message-log/commands";
import { emptyTeam, expectedView, type Team } from "./message-log/expected";
import { folderIn, System, view } from "./message-log/system";

// A team that is already at work, so that the first command of a run can send or read.
const HISTORY = [
  { type: "agent.registered", agent_id: "ann", role: "planner" },
  { type: "agent.registered", agent_id: "bob", role: "tester" },
  { type: "session.started", session_id: 1, agent_id: "ann" },
  { type: "session.started", session_id: 2, agent_id: "bob" },
  { type: "group.created", name: "qa", agents: [], roles: ["tester"] },
  { type: "message.sent", message_id: 1, from: "ann", body: "Hello" },
];

const initial = (): Team => ({
  ...emptyTeam(),
  agents: [
    { agent_id: "ann", role: "planner" },
    { agent_id: "bob", role: "tester" },
  ],
  sessions: [
    { session_id: 1, agent_id: "ann", active: true },
    { session_id: 2, agent_id: "bob", active: true },
  ],
  groups: [{ name: "qa", agents: [], roles: ["tester"] }],
  messages: [{ message_id: 1, from: "ann", to: null, group: null, reply_to: null, body: "Hello", readBy: [] }],
});

/** The numbers of the log's finished lines that are not JSON. Over the socket these show only after the next rebuild. */
function unparsableLines(folder: string): number[] {
  const lines = readFileSync(join(folder, "events.jsonl"), "utf8").split("\n").slice(0, -1);
  return lines.flatMap((line, index) => {
    try {
      JSON.parse(line.trim());
      return [];
    } catch {
      return index + 1;
    }
  });
}

export default defineModel({
  name: "message-log",
  initial,
  setup: ({ dir }) => {
    const lines = HISTORY.map((event) => JSON.stringify({ at: "2025-01-01T00:00:00.000Z", ...event }));
    mkdirSync(folderIn(dir));
    // As an editor might save it: a BOM, CRLF and no last newline.
    writeFileSync(join(folderIn(dir), "events.jsonl"), `\uFEFF${lines.join("\r\n")}`);
  },
  open: ({ dir }) => {
    // A snapshot would hide what is wrong in the log behind it, so half of all starts must do without.
    if (Math.random() < 0.5) rmSync(join(folderIn(dir), "snapshot.jsonl"), { force: true });
    return new System(folderIn(dir)).start();
  },
  close: (system) => system.stop(),
  commands: clientCommands,
  observe: {
    run: async (system) => ({ ...(await view(system)), unparsableLines: unparsableLines(system.dir) }),
    model: (team) => ({ ...expectedView(team), unparsableLines: [] }),
  },
  sometimes: {
    "a message is read": (team) => team.messages.some(({ readBy }) => readBy.length > 0),
    "an agent joins a group by a change of role": (team) =>
      team.agents.some(({ agent_id, role }) => agent_id === "ann" && role === "tester"),
    "a reply is sent": (team) => team.messages.some(({ reply_to }) => reply_to !== null),
  },
  clients: 3,
  // The daemon says this only when it has taken the event back, so the engine holds it to "no effect".
  refusals: ["NOT_STORED"],
  survives: { kill: "durable", powerLoss: "durable", ioError: "durable", network: true },
});
