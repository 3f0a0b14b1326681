// The examples in the docs.

import * as fs from "node:fs";
import { root } from "./support.js";

/** The fenced blocks of a page such as "guides/audit", or of its section with that `##` heading. */
export function blocksOf(page, heading) {
  let text = fs.readFileSync(`${root}docs/${page}.md`, "utf8");
  if (heading) text = text.split(/^## /m).find((section) => section.startsWith(`${heading}\n`));
  return [...text.matchAll(/^```(\S+) ?(.*)\n([^]*?)^```/gm)].map(([, language, file, text]) => ({
    language,
    file,
    text,
  }));
}

/** The text of each block of a page that is in one language. */
export const examplesOf = (page, language) =>
  blocksOf(page)
    .filter((block) => block.language === language)
    .map((block) => block.text);
