// Runs the grammar through the tokeniser that VS Code uses, and checks the innermost scope of some tokens.
const assert = require('assert');
const fs = require('fs');
const oniguruma = require('vscode-oniguruma');
const textmate = require('vscode-textmate');

const EXAMPLES = [
    ['fn sum<T>(x: borrow mut u32) {', { fn: 'storage.type', sum: 'entity.name.function', u32: 'support.type' }],
    ['stack let a = 0xFFu8; // "b', { stack: 'storage.modifier', '0xFFu8': 'constant.numeric', '// "b': 'comment' }],
    ['let stack = LIMIT;', { stack: 'source', LIMIT: 'variable.other.constant' }],
    ['$"{{a}} {f("}"):08x} b" + Point', { '{{': 'constant.character', f: 'entity.name.function', Point: 'entity.name.type' }],
    ["@context(irq) '\"' if c\"x\\n\"", { '@context': 'entity.name.function', if: 'keyword', '\\n': 'constant.character' }],
];

async function main() {
    await oniguruma.loadWASM(fs.readFileSync(require.resolve('vscode-oniguruma/release/onig.wasm')));
    const grammar = await new textmate.Registry({
        onigLib: Promise.resolve(oniguruma),
        loadGrammar: async () => require('./nova.tmLanguage.json'),
    }).loadGrammar('source.nova');
    for (const [line, expected] of EXAMPLES) {
        const { tokens, ruleStack } = grammar.tokenizeLine(line, textmate.INITIAL);
        assert.strictEqual(ruleStack.depth, 1, `something stays open after ${line}`);
        for (const [text, scope] of Object.entries(expected)) {
            const token = tokens.find(each => line.slice(each.startIndex, each.endIndex).trim() === text);
            assert(token?.scopes.at(-1).startsWith(scope), `${text} in ${line} has the scopes ${token?.scopes}`);
        }
    }
}

main();
