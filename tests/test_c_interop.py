"""Nova beside real C: the examples, the exports header, and the bindings of `novac bind`."""
import os
import sqlite3
from collections import Counter

from harness import ROOT, expect, expect_equal
from harness.matrix import WARNINGS

PACKAGES = ['libsqlite3-dev', 'zlib1g-dev', 'gcc', 'clang']
TEXT = ROOT / 'docs/language.md'
SQLITE = ROOT / 'examples/sqlite'


def test_sqlite_example(t):
    words = t.build('--debug', *sorted(SQLITE.glob('*.nova')), '-l', 'sqlite3')
    query = 'select word, count(*), min(line) from words group by word order by 2 desc, 1'
    database = sqlite3.connect(':memory:')
    database.execute('create table words(line integer, word text)')
    for number, line in enumerate(TEXT.read_bytes().split(b'\n'), 1):
        database.executemany('insert into words values (?, ?)', [(number, word.decode()) for word in line.split()])
    wanted = ''.join('|'.join(map(str, row)) + '\n' for row in database.execute(query))
    expect_equal(t.output_of(words, TEXT, query), wanted)
    expect_equal(t.run(words, TEXT, 'select * from none').expect_status(1).stderr, 'words: no such table: none\n')


def test_sqlite_wrapper_refuses_misuse(t):
    misuse = t.write('misuse.nova', '''
        fn main() {
            let database = Database.open(":memory:")!;
            var query = database.prepare("select 1")!;
            let text = query.next()!!.text(0);
            let later = query.next();
            Console.writeLine(text!);
            dalloc(database);
        }''')
    codes = {found['code'] for found in t.check(misuse, SQLITE / 'sqlite.nova') if found['severity'] == 'error'}
    expect_equal(codes, {'N0240', 'N0241'})


def test_library_called_from_c(t):
    tally = t.build('--debug', ROOT / 'examples/c-library/tally.nova', ROOT / 'examples/c-library/main.c')
    wanted = [f'{count} {word.decode()}' for word, count in Counter(TEXT.read_bytes().split()).items()]
    expect_equal(sorted(t.output_of(tally, stdin=TEXT.read_bytes()).splitlines()), sorted(wanted))
    expect('not UTF-8' in t.run(tally, stdin=b'\xff\n').expect_status(1).stderr, 'bad text was accepted')


def test_two_exports_headers_meet_in_one_file(t):
    for name in 'ab':
        source = t.write(f'{name}.nova', f'''
            @repr(u64) enum Wide_{name} {{ Small = 1, Large = 0xffffffffffffffff }}
            @repr(C) struct node_{name} {{ next: *node_{name}; cell: Volatile<u32>; visit: extern "C" fn(*u8); }}
            @export fn touch_{name}(node: *mut node_{name}, wide: Wide_{name}) {{ }}''')
        t.emit_c(source, '--profile', 'freestanding', '--exports-header', f'ports/{name}.h', output=name)
        expect(f'#ifndef PORTS_{name.upper()}_H' in (t.folder / name / f'ports/{name}.h').read_text(), 'wrong guard')
    t.write('both.c', '#include "a/ports/a.h"\n#include "b/ports/b.h"\nvoid f(struct node_a *a);\n'
            'void f(struct node_a *a) { touch_a(a->next, Wide_a_Large); touch_b(0, Wide_b_Small); }\n')
    for compiler in 'gcc', 'clang':
        for unit in 'both.c', 'a/main.c':
            t.run(compiler, '-std=c11', *WARNINGS, '-fsyntax-only', unit).expect_status(0)


def test_a_member_of_another_type_is_refused(t):
    source = t.write('wrong.nova', '''
        @header("time.h") extern "C" { struct tm { tm_year: u32; } }
        @export fn year() -> usize => sizeOf<tm>();
        fn main() { }''')
    errors = t.novac('build', source).expect_status(1).stderr
    expect('`tm.tm_year` is declared as `u32` in Nova' in errors, errors)


BOUND_PROGRAM = '''
    struct Buffers { stream: z_stream; status: stat_struct; }
    /// Safety: every pointer is to a local, or comes from the library.
    fn main() {
        stack var c = Buffers {};
        var packed = [0u8; 64];
        var database = 0 as *mut sqlite3;
        var query = 0 as *mut sqlite3_stmt;
        unsafe {
            let stream = borrow mut c.stream as *mut z_stream;
            deflateInit_(stream, Z_BEST_SPEED, ZLIB_VERSION, truncate<i32>(sizeOf<z_stream>()));
            c.stream.next_in = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa".ptr as *mut u8;
            c.stream.avail_in = 32;
            c.stream.next_out = borrow mut packed[0] as *mut u8;
            c.stream.avail_out = 64;
            let has_ended = deflate(stream, Z_FINISH) == Z_STREAM_END;
            Console.writeLine($"{has_ended} {c.stream.total_in} {crc32(0, "abc".ptr, 3):x}");
            deflateEnd(stream);
            stat(c"five", borrow mut c.status as *mut stat_struct);
            Console.writeLine($"{c.status.st_size} {truncate<i32>(c.status.st_mode) & S_IFMT == S_IFREG}");
            sqlite3_open(c":memory:", borrow mut database as *mut *mut sqlite3);
            sqlite3_prepare_v2(database, c"select length(?) << 40", -1,
                borrow mut query as *mut *mut sqlite3_stmt, 0 as *mut *CChar);
            sqlite3_bind_text(query, 1, c"abc", -1, SQLITE_TRANSIENT);
            Console.writeLine($"{sqlite3_step(query) == SQLITE_ROW} {sqlite3_column_int64(query, 0)}");
            sqlite3_finalize(query);
            sqlite3_close(database);
        }
    }'''


def bind(t, header, *flags):
    path = t.folder / (header.replace('/', '_') + '.nova')
    t.novac('bind', header, *flags, '-o', path).expect_status(0)
    return path


def test_bindings_serve_unedited(t):
    bindings = [bind(t, header) for header in ('zlib.h', 'sqlite3.h', 'sys/stat.h')]
    expect('gzvprintf: takes a `va_list`' in bindings[0].read_text(), 'what is left out is not listed')
    t.write('five', '12345')
    main = t.write('main.nova', BOUND_PROGRAM)
    program = t.build('--debug', main, *bindings, '-l', 'z', '-l', 'sqlite3', '--cflag=-Werror')
    expect_equal(t.output_of(program), f'true 32 352441c2\n5 true\ntrue {3 << 40}\n')


def test_system_headers_are_bound_together_with_their_parts(t):
    bindings = t.folder / 'system.nova'
    headers = 'errno.h', 'signal.h', 'poll.h', 'stdio.h', 'fcntl.h', 'sys/stat.h'
    t.novac('bind', *headers, '-o', bindings).expect_status(0)
    t.novac('fmt', '--check', bindings).expect_status(0)
    os.utime(t.write('old', ''), (5, 1234))
    main = t.write('main.nova', """
        struct Slot { status: stat_struct; action: sigaction_struct; }
        /// Safety: the pointers are to locals, or have no elements.
        fn main() {
            stack var slot = Slot {};
            slot.action.sa_handler = SIG_IGN;
            unsafe {
                let _ = sigaction(SIGINT, borrow slot.action as *sigaction_struct, 0usize as *mut sigaction_struct);
                let _ = stat(c"old", borrow mut slot.status as *mut stat_struct);
                Console.writeLine($"{raise(SIGINT)} {poll(0usize as *mut pollfd, 0, 0)} {ENOENT} {SEEK_END}");
            }
            Console.writeLine(slot.status.st_mtime);
        }""")
    expect_equal(t.output_of(t.build('--debug', main, bindings)), '0 0 2 2\n1234\n')


def test_bindings_of_awkward_declarations(t):
    t.write('include/odd.h', '''
        enum level { LOW = -1, HIGH };
        typedef struct { unsigned flag : 1; int type; union { int in; float real; }; long double wide; } item;
        union either { char text[4]; int number; };
        static inline int match(item *it, enum level move) { return it->type + it->in + it->flag + move; }
        #define RATE 0.1
        #define MASK (1ul << 40)
        #define GREETING "a\\"b\\n"
        #define BEGIN {
        #define LAST 'z'
    ''')
    bindings = bind(t, 'odd.h', '-I', 'include')
    main = t.write('main.nova', '''
        struct Both { it: item; e: either; }
        /// Safety: the pointer is to a local.
        fn main() {
            stack var b = Both {};
            b.it.flag = 1;
            b.it.type_ = 20;
            b.it.in_ = 300;
            b.e.number = LAST;
            let text = unsafe { CString.copyOf(GREETING)! };
            let sum = unsafe { match_(borrow mut b.it as *mut item, LOW) };
            Console.writeLine($"{sum} {RATE} {MASK} {b.e.text[0]} {text.bytes().length}");
        }''')
    expect_equal(t.output_of(t.build('--debug', main, bindings, '-I', 'include')), f'320 0.1 {1 << 40} 122 4\n')
    for line in 'item.wide: Nova has no type for `long double`', 'BEGIN: a macro that is not an expression':
        expect(line in bindings.read_text(), f'"{line}" is not listed')
    expect("'absent.h' file not found" in t.novac('bind', 'absent.h').expect_status(1).stderr, 'no cause is named')
