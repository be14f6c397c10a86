// The console, files, sockets, processes and mathematics: arguments are checked, and the real call is made.
#include "interp/host.h"
#include "interp/runtime.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>

#define INTEGER(index) arg_integer(host, call, index)
#define INT32(index) ((int32_t)INTEGER(index))
#define TEXT(index) arg_c_text(host, call, index)
#define BUFFER(index) arg_input(host, call, index, INTEGER((index) + 1)), INTEGER((index) + 1)

// X(name, arguments): those that give an integer and write no memory.
#define PLAIN_CALLS(X)                                                  \
    X(nv_clock_nanos, ())                                               \
    X(nv_clock_unix_millis, ())                                         \
    X(nv_decimal_to_bits, (BUFFER(0), (int64_t)INTEGER(2), INTEGER(3))) \
    X(nv_directory_create, (TEXT(0)))                                   \
    X(nv_directory_remove, (TEXT(0)))                                   \
    X(nv_error_code, (INT32(0)))                                        \
    X(nv_error_kind, (INT32(0)))                                        \
    X(nv_file_close, (INT32(0)))                                        \
    X(nv_file_kind, (TEXT(0), INT32(1)))                                \
    X(nv_file_open, (TEXT(0), INT32(1)))                                \
    X(nv_file_remove, (TEXT(0)))                                        \
    X(nv_file_rename, (TEXT(0), TEXT(1)))                               \
    X(nv_file_seek, (INT32(0), (int64_t)INTEGER(1), INT32(2)))          \
    X(nv_file_size, (INT32(0)))                                         \
    X(nv_file_sync, (INT32(0)))                                         \
    X(nv_process_poll, (INT32(0), INT32(1), INT32(2)))                  \
    X(nv_process_wait, ((int64_t)INTEGER(0)))                           \
    X(nv_tcp_connect, (TEXT(0), (uint16_t)INTEGER(1)))                  \
    X(nv_tcp_listen, (TEXT(0), (uint16_t)INTEGER(1)))                   \
    X(nv_tcp_port, (INT32(0)))                                          \
    X(nv_tcp_shutdown_write, (INT32(0)))

#define AS_MODEL(name, arguments) \
    static void model_##name(Host *host, const Call *call) { give_integer(host, call, (uint64_t)name arguments); }
PLAIN_CALLS(AS_MODEL)

#define MATH_CALLS(X) \
    X(sin)            \
    X(cos)            \
    X(tan)            \
    X(asin)           \
    X(acos)           \
    X(atan)           \
    X(tanh)           \
    X(exp)            \
    X(log)            \
    X(log2)           \
    X(log10)          \
    X(cbrt)
#define MATH_PAIRS(X) \
    X(atan2)          \
    X(pow)            \
    X(hypot)
#define REAL(index) float_load(&host->machine, call->args[index], call->types[index])
#define AS_MATH(name) \
    static void math_##name(Host *host, const Call *call) { float_store(call->result, call->types[0], name(REAL(0))); }
#define AS_MATH_PAIR(name)                                                 \
    static void math_##name(Host *host, const Call *call) {                \
        float_store(call->result, call->types[0], name(REAL(0), REAL(1))); \
    }
MATH_CALLS(AS_MATH)
MATH_PAIRS(AS_MATH_PAIR)

static void console(Host *host, const Call *call) {
    bool is_output = is_called(call, "nv_console_write");
    bool has_failed = !is_output && fflush(stdout) != 0;
    if (call->count) {
        size_t length = INTEGER(1);
        has_failed =
            fwrite(arg_input(host, call, 0, length), 1, length, is_output ? stdout : stderr) < length && is_output;
    }
    if (has_failed && errno == EPIPE) host_exit(host, 1);
}

// Other threads go on while one waits for a descriptor.
static bool must_wait(Host *host, const Call *call, short events) {
    bool waits = host->fibers.len > 1 && poll(&(struct pollfd){INT32(0), events, 0}, 1, 0) == 0 && INT32(0) >= 0;
    if (waits) host_wait(host, true);
    return waits;
}

// `count` bytes of `output` were set, unless it is an error.
static void give_count(Host *host, const Call *call, Bytes output, int64_t count) {
    for (int64_t i = 0; i < count; i++) output.shadow[i] = SHADOW_DATA;
    give_integer(host, call, (uint64_t)count);
}

static void file_read(Host *host, const Call *call) {
    Bytes output = arg_output(host, call, 1, INTEGER(2));
    if (!must_wait(host, call, POLLIN)) give_count(host, call, output, nv_file_read(INT32(0), output.data, INTEGER(2)));
}

static void file_write(Host *host, const Call *call) {
    enum { NEVER_BLOCKS = 512 }; // once there is room at all
    uint64_t length = host->fibers.len > 1 && INTEGER(2) > NEVER_BLOCKS ? NEVER_BLOCKS : INTEGER(2);
    if (!must_wait(host, call, POLLOUT))
        give_integer(host, call, (uint64_t)nv_file_write(INT32(0), arg_input(host, call, 1, length), length));
}

static void tcp_accept(Host *host, const Call *call) {
    if (!must_wait(host, call, POLLIN)) give_integer(host, call, (uint64_t)nv_tcp_accept(INT32(0)));
}

static void directory_current(Host *host, const Call *call) {
    Bytes output = arg_output(host, call, 0, INTEGER(1));
    give_count(host, call, output, nv_directory_current(output.data, INTEGER(1)));
}

// The program's handle for a directory is its index plus one.
static void directory_open(Host *host, const Call *call) {
    void *directory = NULL;
    give_integer(host, call, (uint64_t)nv_directory_open(TEXT(0), &directory));
    VEC_PUSH(&host->machine.arena, &host->directories, directory);
    pointer_store(&host->machine, arg_output(host, call, 1, host->machine.word_size),
                  word_of(directory ? host->directories.len : 0));
}

static void directory_use(Host *host, const Call *call) {
    void *directory = host->directories.at[arg_pointer(host, call, 0).bits - 1];
    if (call->count == 1) {
        nv_directory_close(directory);
        return;
    }
    Bytes output = arg_output(host, call, 1, INTEGER(2));
    give_count(host, call, output, nv_directory_next(directory, output.data, INTEGER(2)));
}

static void process_start(Host *host, const Call *call) {
    int32_t pipes[3] = {-1, -1, -1};
    bool has_pipes = arg_pointer(host, call, 2).bits != 0;
    give_integer(host, call,
                 (uint64_t)nv_process_start(arg_output(host, call, 0, 1).data, INTEGER(1), has_pipes ? pipes : NULL));
    for (unsigned i = 0; has_pipes && i < COUNT_OF(pipes); i++)
        word_store(bytes_at(arg_output(host, call, 2, sizeof pipes), i * sizeof *pipes), sizeof *pipes,
                   word_of((uint32_t)pipes[i]));
}

static void argument_count(Host *host, const Call *call) {
    give_integer(host, call, host->machine.worker->program->options.testing ? 1 : host->options->argument_count + 1);
}

static void argument(Host *host, const Call *call) {
    give_c_text(host, call, INTEGER(0) ? host->options->arguments[INTEGER(0) - 1] : host->options->program_name);
}

static void variable(Host *host, const Call *call) { give_c_text(host, call, nv_process_variable(BUFFER(0))); }
static void error_text(Host *host, const Call *call) { give_c_text(host, call, nv_error_text(INT32(0))); }
static void process_exit(Host *host, const Call *call) { host_exit(host, INT32(0) & UINT8_MAX); }
static void text_length(Host *host, const Call *call) { give_integer(host, call, strlen(TEXT(0))); }

static void find_byte(Host *host, const Call *call) {
    const uint8_t *bytes = memory_access(&host->machine, arg_pointer(host, call, 0), INTEGER(1), 1, false).data;
    const uint8_t *found = memchr(bytes, (int)INTEGER(2), INTEGER(1));
    uint64_t index = found ? (uint64_t)(found - bytes) : INTEGER(1);
    arg_input(host, call, 0, index);
    give_integer(host, call, index);
}

#define AS_ENTRY(name, arguments) {#name, model_##name},
#define AS_MATH_ENTRY(name) {"nv_" #name, math_##name},
const NamedModel system_models[] = {
    {"nv_console_*", console},
    {"nv_file_read", file_read},
    {"nv_file_write", file_write},
    {"nv_tcp_accept", tcp_accept},
    {"nv_directory_current", directory_current},
    {"nv_directory_open", directory_open},
    {"nv_directory_next", directory_use},
    {"nv_directory_close", directory_use},
    {"nv_process_start", process_start},
    {"nv_process_argument_count", argument_count},
    {"nv_process_argument", argument},
    {"nv_process_variable", variable},
    {"nv_process_exit", process_exit},
    {"nv_error_text", error_text},
    {"nv_cstring_length", text_length},
    {"nv_find_byte", find_byte},
    PLAIN_CALLS(AS_ENTRY) MATH_CALLS(AS_MATH_ENTRY) MATH_PAIRS(AS_MATH_ENTRY){NULL, NULL},
};
