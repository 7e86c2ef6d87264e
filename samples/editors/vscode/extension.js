// Runs `dllint server` for the files that dllint reads.

const { execFile } = require("node:child_process");
const { promisify } = require("node:util");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { filePatterns } = require("./package.json");

// By name, since the language ids of these files belong to other extensions.
const DOCUMENTS = [
  ...filePatterns.map((pattern) => ({ scheme: "file", pattern: withSuffixesInAnyCase(pattern) })),
  { scheme: "untitled", language: "mlir" },
];
// The settings, and any JSON file that they may name.
const SETTINGS_FILES = "**/{dllint.toml,pyproject.toml,*.json}";
const PROBE_TIMEOUT_MS = 30_000;

let client;
let pending = Promise.resolve();

function withSuffixesInAnyCase(pattern) {
  const eitherCase = (letter) => `[${letter}${letter.toUpperCase()}]`;
  return pattern.replace(/\{.*\}/, (suffixes) => suffixes.replace(/[a-z]/g, eitherCase));
}

// Runs the server on empty input. Left to the client, a server that exits at once would be
// started five times, with errors that do not give its reason.
async function whyItCannotRun(command, cwd) {
  try {
    const probe = promisify(execFile)(command, ["server"], { cwd, timeout: PROBE_TIMEOUT_MS });
    probe.child.stdin?.end();
    await probe;
    return undefined;
  } catch (error) {
    if (error.code === "ENOENT") return "was not found";
    if (error.killed) return "did not answer";
    if (error.stderr?.includes("dllint[lsp]")) return "lacks the lsp extra";
    return `failed (${error.stderr?.trim().split("\n").at(-1) || error.message.trim()})`;
  }
}

async function sayHowToInstall(command, reason) {
  const choice = await vscode.window.showErrorMessage(
    `The command "${command}" ${reason}. In dllint's source folder, run pip install '.[lsp]', ` +
      "then put dllint on PATH or set dllint.path.",
    "Retry",
    "Open Settings",
  );
  if (choice === "Retry") await vscode.commands.executeCommand("dllint.restart");
  if (choice === "Open Settings") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "dllint.path");
  }
}

async function start(outputChannel, fileEvents) {
  const settings = vscode.workspace.getConfiguration("dllint");
  const command = settings.get("path") || "dllint";
  const args = settings.get("allowPlugins") === true ? ["server", "--allow-plugins"] : ["server"];
  const cwd = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  const reason = await whyItCannotRun(command, cwd);
  if (reason) {
    sayHowToInstall(command, reason); // not awaited: the message may stay open for good
    return;
  }
  client = new LanguageClient(
    "dllint",
    { command, args, options: { cwd } },
    {
      documentSelector: DOCUMENTS,
      // The problem matcher's owner, so that opening a file replaces a task's findings in it.
      diagnosticCollectionName: "dllint",
      outputChannel,
      synchronize: { fileEvents },
    },
  );
  await client.start();
}

async function stop() {
  const stopping = client;
  client = undefined;
  await stopping?.dispose();
}

// One step at a time, so that quick changes to the settings leave one server. The client reports
// its own failures.
function enqueue(step) {
  pending = pending.then(step).catch(console.error);
  return pending;
}

exports.activate = (context) => {
  const output = vscode.window.createOutputChannel("dllint", { log: true });
  const watcher = vscode.workspace.createFileSystemWatcher(SETTINGS_FILES);
  let isWanted = false;
  const restart = () => {
    isWanted = true;
    enqueue(stop);
    return enqueue(() => start(output, watcher));
  };
  const startIfFirst = (document) => {
    if (!isWanted && vscode.languages.match(DOCUMENTS, document)) restart();
  };
  context.subscriptions.push(
    output,
    watcher,
    vscode.commands.registerCommand("dllint.restart", restart),
    vscode.workspace.onDidOpenTextDocument(startIfFirst),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (isWanted && change.affectsConfiguration("dllint")) restart();
    }),
  );
  vscode.workspace.textDocuments.forEach(startIfFirst);
};

exports.deactivate = () => enqueue(stop);
