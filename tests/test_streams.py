"""The standard streams under failure: a full disk, a closed pipe, and reads that signals keep interrupting."""
import signal
import subprocess
import time

from harness import expect, expect_equal

ENDLESS = 'fn main() { loop { Console.writeLine("y"); } }\n'

# Without SA_RESTART, a signal makes a blocked read fail with EINTR.
INTERRUPTIBLE = '''
#define _POSIX_C_SOURCE 200809L
#include <signal.h>
#include <stddef.h>
static void ignore(int number) { (void)number; }
void allow_interruption(void) {
    struct sigaction action = {.sa_handler = ignore};
    sigaction(SIGUSR1, &action, NULL);
}
'''

ECHO = '''
extern "C" { fn allow_interruption(); }

/// Safety: the call takes no pointer.
fn main() -> Result<void, IoError> {
    unsafe { allow_interruption(); }
    Console.writeLine("ready");
    while (Console.readLine()? is Some(line)) { Console.writeLine($"<{line}>"); }
    return Ok();
}
'''


def test_a_full_disk_is_not_success(t):
    program = t.build('--debug', t.write('a.nova', 'fn main() { Console.writeLine("lost"); }\n'))
    with open('/dev/full', 'wb') as full:
        done = subprocess.run([program], stdout=full, stderr=subprocess.PIPE, text=True, timeout=60)
    expect(done.returncode > 0 and 'No space left on device' in done.stderr, done)


def test_a_closed_pipe_ends_the_program(t):
    with subprocess.Popen([t.build('--debug', t.write('a.nova', ENDLESS))], stdout=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            child.stdout.close()
            expect(child.wait(60) != 0, 'the status is 0')
        finally:
            child.kill()


def test_interrupted_and_short_reads_lose_nothing(t):
    program = t.build('--debug', t.write('a.nova', ECHO), t.write('signals.c', INTERRUPTIBLE))
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
        expect_equal(child.stdout.readline(), b'ready\n')
        for byte in 'é\r\nend'.encode():
            time.sleep(0.02)
            child.send_signal(signal.SIGUSR1)
            time.sleep(0.02)
            child.stdin.write(bytes([byte]))
        expect_equal(child.communicate(timeout=60)[0].decode(), '<é>\n<end>\n')
        expect_equal(child.returncode, 0)
