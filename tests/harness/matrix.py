"""The full treatment of a case: novac under sanitizers, and its C under every compiler and sanitizer."""
import hashlib
import re
import threading
from dataclasses import dataclass

from .context import expect, read_tree

PACKAGES = ['gcc', 'clang', 'libclang-rt-dev']
WARNINGS = '''-Wall -Wextra -Werror -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wvla -Wundef -Wpointer-arith
    -Wwrite-strings -Wstrict-prototypes -Wmissing-prototypes -Wmissing-declarations -Wimplicit-fallthrough
    -Wcast-qual -Wformat=2 -Wdate-time'''.split()
ADDRESS = '-g -fsanitize=address,undefined -fno-sanitize-recover=all'
USES_THREADS = re.compile(rb'\bpthread_create\b')


@dataclass(frozen=True)
class Configuration:
    name: str
    mode: str
    command: str


# The first four give each compiler both levels, both standards and both of novac's modes.
CONFIGURATIONS = [
    Configuration('gcc-O0', '--debug', 'gcc -std=c11 -O0'),
    Configuration('gcc-O2', '--release', 'gcc -std=c2x -O2'),
    Configuration('clang-O0', '--debug', 'clang -std=c2x -O0'),
    Configuration('clang-O2', '--release', 'clang -std=c11 -O2'),
    Configuration('gcc-asan', '--debug', f'gcc -std=c11 -O0 {ADDRESS}'),
    Configuration('clang-asan', '--release', f'clang -std=c11 -O0 {ADDRESS}'),
    Configuration('clang-tsan', '--release', 'clang -std=c11 -O1 -g -fsanitize=thread'),
]


def judge(case, context):
    sanitized = [context.using(context.session.asan), context.using(context.session.tsan)]
    if not case.runs:
        for build in sanitized:
            case.judge_diagnostics(build)
        sanitized[0].novac('check', *case.arguments).expect_status(0, 1)  # the terminal's renderer
        return
    nova_arguments = [word for word in case.arguments if not word.endswith('.c')]
    for mode in case.modes:
        folder = context.emit_c(mode, '-j1', *nova_arguments, output=f'c{mode}')
        files = read_tree(folder)
        for build in sanitized:
            name = build.novac_path.parent.name
            again = build.emit_c(mode, '-j2', *nova_arguments, output=f'{name}{mode}')
            expect(read_tree(again) == files, f'the {name} build of novac at -j2 writes other C for {mode}')
        for configuration in CONFIGURATIONS:
            if applies(configuration, case, mode, files):
                case.judge_program(context, build_program(context, configuration, folder, case.flags))


def applies(configuration, case, mode, files):
    if configuration.mode != mode and len(case.modes) > 1:
        return False
    if '-fsanitize' in configuration.command and case.values('no-sanitizers'):
        return False
    return '=thread' not in configuration.command or any(USES_THREADS.search(text) for text in files.values())


def c_arguments(flags):
    """Picks from novac's arguments those for the C compiler: its options, its files and its libraries."""
    options, sources, libraries = [], [], []
    words = iter(flags)
    for word in words:
        if word == '--cflag' or word.startswith('--cflag='):
            options.append(word.partition('=')[2] or next(words))
        elif word.startswith('-I'):
            options += ['-I', word[2:] or next(words)]
        elif word.startswith('-l'):
            libraries += ['-l', word[2:] or next(words)]
        elif word.endswith('.c'):
            sources.append(word)
    return options, sources, libraries


def build_program(context, configuration, folder, flags=()):
    """Builds the C that novac wrote into the folder, which must draw no warning, and returns the program."""
    options, companions, libraries = c_arguments(flags)
    compiler = [*configuration.command.split(), '-fno-strict-aliasing', '-pthread', *options]
    objects = [runtime_object(context, compiler, source) for source in sorted(folder.glob('nova_rt_*.c'))]
    program = context.folder / configuration.name
    objects.append(program.with_suffix('.o'))
    context.run(*compiler, *WARNINGS, '-I', folder, '-c', folder / 'main.c', '-o', objects[-1]).expect_status(0)
    context.run(*compiler, '-I', folder, *objects, *companions, *libraries, '-lm', '-o', program).expect_status(0)
    return program


def runtime_object(context, compiler, source):
    """Compiles a part of the runtime once for each command, text and set of headers that it includes."""
    key = hashlib.sha256(repr((compiler, with_includes(source, source.parent, {}))).encode()).hexdigest()
    path = context.session.folder / f'{key}.o'
    if not path.exists():
        partial = path.with_suffix(f'.{threading.get_ident()}')
        context.run(*compiler, *WARNINGS, '-I', source.parent, '-c', source, '-o', partial).expect_status(0)
        partial.rename(path)
    return path


def with_includes(path, folder, texts):
    """Adds to `texts` the file and the headers of the folder that it reaches."""
    texts[path.name] = path.read_bytes()
    for name in re.findall(rb'#\s*include "(.*?)"', texts[path.name]):
        for header in (folder / name.decode(), path.parent / name.decode()):
            if header.name not in texts and header.is_file():
                with_includes(header, folder, texts)
    return texts
