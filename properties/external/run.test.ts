/** `powercut run` on the whole table of commands. It needs only Node, but is too slow for `npm test`. */
import { ALL_COMMANDS, testCommands } from "../testing/commands";

testCommands(ALL_COMMANDS);
