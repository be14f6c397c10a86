// Starts `novac lsp` for Nova files, and again when its settings change.
const vscode = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

let client;

async function stop() {
    const running = client;
    client = undefined;
    if (running?.isRunning()) await running.stop();
}

async function restart(watcher) {
    await stop();
    const settings = vscode.workspace.getConfiguration('nova');
    const command = settings.get('compiler');
    client = new LanguageClient('nova', 'Nova', { command, args: ['lsp', ...settings.get('arguments')] }, {
        documentSelector: [{ scheme: 'file', language: 'nova' }, { scheme: 'untitled', language: 'nova' }],
        synchronize: { fileEvents: watcher },
    });
    try {
        await client.start();
    } catch {
        vscode.window.showErrorMessage(`Cannot start "${command} lsp". Install novac, or set nova.compiler to its path.`);
    }
}

function activate(context) {
    const watcher = vscode.workspace.createFileSystemWatcher('**/{*.nova,nova.toml}');
    context.subscriptions.push(
        watcher,
        vscode.commands.registerCommand('nova.restart', () => restart(watcher)),
        vscode.workspace.onDidChangeConfiguration(change => change.affectsConfiguration('nova') && restart(watcher)),
    );
    return restart(watcher);
}

module.exports = { activate, deactivate: stop };
