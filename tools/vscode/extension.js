// Starts `brisance lsp` for files in SDL.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @param {vscode.ExtensionContext} context @returns {Promise<void>} */
exports.activate = async (context) => {
  const settings = vscode.workspace.getConfiguration("brisance");
  const client = new LanguageClient(
    "brisance",
    "Brisance",
    { command: settings.get("path", "brisance"), args: ["lsp"] },
    {
      documentSelector: [{ scheme: "file", language: "gem-sdl" }],
      initializationOptions: { resources: settings.get("resources") },
    },
  );
  context.subscriptions.push(client);
  await client.start();
};
