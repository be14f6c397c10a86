"""A small client of `novac lsp`, for its tests and benchmarks."""
import json
import os
import select
import subprocess
from collections.abc import Mapping
from pathlib import Path
from types import TracebackType
from typing import Any

PATIENCE_SECONDS = 60


def position(text: str, offset: int) -> dict[str, int]:
    """The protocol's name for an offset in a text whose lines end in a line feed."""
    line = text[text.rfind('\n', 0, offset) + 1:offset]
    return {'line': text.count('\n', 0, offset), 'character': len(line.encode('utf-16-le')) // 2}


class Client:
    """A context manager, which fails if the server does not shut down cleanly."""

    def __init__(self, novac: Path, *arguments: str, env: Mapping[str, str] | None = None) -> None:
        self.process = subprocess.Popen([novac, 'lsp', *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        env=env)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.unread = b''
        self.serial = 0
        self.texts: dict[Path, str] = {}
        self.versions: dict[Path, int] = {}
        self.published: dict[str, Any] = {}
        self.capabilities = self.request('initialize', capabilities={})['result']['capabilities']

    def __enter__(self) -> 'Client':
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None,
                 trace: TracebackType | None) -> None:
        with self.process:
            if not error:
                self.request('shutdown')
                self.notify('exit')
                if self.process.wait(PATIENCE_SECONDS):
                    raise RuntimeError(f'the server ended with status {self.process.returncode}')

    def send_bytes(self, body: bytes) -> None:
        self.input.write(b'Content-Length: %d\r\n\r\n%s' % (len(body), body))
        self.input.flush()

    def notify(self, method: str, **params: Any) -> None:
        self.send_bytes(json.dumps({'jsonrpc': '2.0', 'method': method, 'params': params}).encode())

    def read_more(self) -> None:
        is_ready = select.select([self.output], [], [], PATIENCE_SECONDS)[0]
        more = os.read(self.output.fileno(), 1 << 20) if is_ready else b''
        if not more:
            raise RuntimeError('the server has ended' if is_ready else 'the server does not answer')
        self.unread += more

    def receive(self) -> Any:
        while b'\r\n\r\n' not in self.unread:
            self.read_more()
        header, self.unread = self.unread.split(b'\r\n\r\n', 1)
        length = int(header.split(b':')[1])
        while len(self.unread) < length:
            self.read_more()
        message, self.unread = json.loads(self.unread[:length]), self.unread[length:]
        if message.get('method') == 'textDocument/publishDiagnostics':
            self.published[message['params']['uri']] = message['params']
        return message

    def request(self, method: str, **params: Any) -> Any:
        """The whole response."""
        self.serial += 1
        self.send_bytes(json.dumps({'jsonrpc': '2.0', 'id': self.serial, 'method': method, 'params': params}).encode())
        while (message := self.receive()).get('id') != self.serial:
            pass
        return message

    def ask(self, method: str, path: Path, offset: int = 0, **params: Any) -> Any:
        """The result of a request about a place in a document, or else the message of its error."""
        response = self.request(f'textDocument/{method}', textDocument={'uri': path.as_uri()},
                                position=position(self.texts[path], offset), **params)
        return response['result'] if 'result' in response else response['error']['message']

    def revise(self, path: Path, text: str) -> dict[str, Any]:
        self.texts[path] = text
        self.versions[path] = self.versions.get(path, 0) + 1
        return {'uri': path.as_uri(), 'version': self.versions[path]}

    def open(self, path: Path, text: str | None = None) -> None:
        text = path.read_text() if text is None else text
        self.notify('textDocument/didOpen',
                    textDocument={**self.revise(path, text), 'languageId': 'nova', 'text': text})

    def edit(self, path: Path, start: int, end: int, inserted: str) -> None:
        text = self.texts[path]
        change = {'range': {'start': position(text, start), 'end': position(text, end)}, 'text': inserted}
        self.notify('textDocument/didChange', textDocument=self.revise(path, text[:start] + inserted + text[end:]),
                    contentChanges=[change])

    def diagnostics(self, path: Path) -> Any:
        """Waits for those of the latest text that have not been taken yet."""
        while self.published.get(path.as_uri(), {}).get('version') != self.versions[path]:
            self.receive()
        return self.published.pop(path.as_uri())['diagnostics']
