const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const { Registry } = require("vscode-textmate");

test("the grammar tells the sorts of token apart", async () => {
  await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new Registry({ onigLib: oniguruma, loadGrammar: async () => require("./sdl.grammar.json") });
  const grammar = await registry.loadGrammar("source.gem-sdl");
  const line = '(define "x" {## {off}} {if rand 0.5 {say "a;b" %0} ("boom")}) ; why';
  const { tokens } = grammar.tokenizeLine(line, null);
  const sortOf = (text) => tokens.find(({ endIndex }) => endIndex > line.indexOf(text)).scopes.at(-1);
  const sorts = ["define", "off", "if", "0.5", "say", ";b", "%0", "boom", "why"].map(
    (text) => sortOf(text).split(".")[0],
  );
  assert.deepEqual(sorts, [
    "keyword",
    "comment",
    "keyword",
    "constant",
    "support",
    "string",
    "variable",
    "entity",
    "comment",
  ]);
});
