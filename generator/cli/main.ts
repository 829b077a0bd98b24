import { RetrywiseError } from "../problems.js";
import { plural } from "../text.js";
import { auditCommand } from "./audit.js";
import { diffCommand } from "./diff.js";
import { explainCommand } from "./explain.js";
import { generateCommand } from "./generate.js";
import { initCommand } from "./init.js";
import { parse } from "./parse.js";
import { printError } from "./terminal.js";

const commands = [generateCommand, explainCommand, diffCommand, initCommand, auditCommand];

/** Runs a command line, and gives its exit status. */
export async function main(argv: readonly string[]): Promise<number> {
  try {
    const invocation =
      parse(commands, argv) ?? (await (await import("./usage.js")).parseWithHelp(commands, argv));
    return (await invocation?.command.run(invocation.args)) ?? 0;
  } catch (error) {
    if (error instanceof RetrywiseError) {
      printError(
        error.message +
          (error.problems[1] ? `\n\n${plural(error.problems.length, "problem")}` : ""),
      );
    } else {
      const detail = process.sourceMapsEnabled
        ? (error as Error).stack
        : `${error}\n  NODE_OPTIONS=--enable-source-maps shows where.`;
      printError(`retrywise has a bug, which this input brings out: ${detail}`);
    }
    return 2;
  }
}
