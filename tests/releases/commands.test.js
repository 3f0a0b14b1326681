// The commands and schema files in the docs of release 0.1 still work.
import { testPages } from "../cli/page_commands.js";
import { examplesOf } from "../cli/pages.js";

/** The changelog's upgrade step for a JSONPath machine of an entity that is not flat. */
const upgraded = (text) => text.replace("--language jsonpath", "--embed");

testPages((page, language) =>
  examplesOf(`../tests/releases/0.1/docs/${page}`, language).map(upgraded),
);
