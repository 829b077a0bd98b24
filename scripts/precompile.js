import Handlebars from "handlebars";

/** A template as a module, so that a run loads only the Handlebars runtime and compiles nothing. */
export function precompile(source) {
  // Ours call no custom helper, and few read `@first` or `@last`: each lookup costs on every row.
  const options = { noEscape: true, knownHelpersOnly: true, data: /@(first|last)/.test(source) };
  return `export default ${Handlebars.precompile(source, options)};`;
}
