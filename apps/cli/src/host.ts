import { hostCommands } from "./host-commands";
import { runProgram } from "./program";

void runProgram(hostCommands);
