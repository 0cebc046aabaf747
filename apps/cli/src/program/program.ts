import { Command } from "commander";
import { VERSION } from "@rayfarm/protocol/version";
import { printable } from "@rayfarm/scene/error";
import { declareJobCommands } from "./job-commands.js";
import { declareRenderCommands } from "./render-commands.js";
import { declareServiceCommands } from "./service-commands.js";

const EPILOGUE = `
Examples:
  rayfarm render model.glb -o model.png
  rayfarm up
  rayfarm submit shot.glb --frames 1-240 -o 'out/####.exr' -o shot.mp4

RAYFARM_URL names the farm (default: http://127.0.0.1:7400), and RAYFARM_TOKEN lets you in.
Exit status: 0 success, 1 a render failed, 2 bad input or usage, 3 no farm or a refused token.`;

export function createProgram(): Command {
  const program = new Command("rayfarm")
    .description("Path-traces scenes and glTF, OBJ, PLY and STL models, on this machine or on a farm.")
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(printable(text)) })
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .addHelpText("after", EPILOGUE);
  declareRenderCommands(program);
  declareJobCommands(program);
  declareServiceCommands(program);
  return program;
}
