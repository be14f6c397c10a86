// The table of options, which drives both parsing and help.
#include "cli/arguments.h"

#define OPTION(name, value, kind, field, group, help) \
    { name, value, OPTION_##kind, offsetof(Arguments, field), GROUP_##group, help }

const Option option_table[] = {
    OPTION("-o", "PATH", STRING, output, OUTPUT, "where to write the result"),
    OPTION("--emit", "exe|c|obj", CHOICE, emit, BUILD, "an executable, a folder of C, or an object file"),
    OPTION("--split", NULL, FLAG, split, BUILD, "write one C unit for each source file"),
    OPTION("--program", "NAME", STRING, program_name, BUILD, "the prefix of the symbols that split units share"),
    OPTION("--depfile", "PATH", STRING, depfile, BUILD, "list the files read, for make, ninja or Kbuild"),
    OPTION("--watch", NULL, FLAG, watch, WATCH, "start again whenever a source changes"),
    OPTION("--offline", NULL, FLAG, offline, PACKAGE, "use only dependencies that are already on this machine"),
    OPTION("--update", NULL, FLAG, update, FETCH, "pin the commits that the tags and branches name now"),
    OPTION("--lib", NULL, FLAG, library, NEW, "a library, and not an executable"),
    OPTION("--check", NULL, FLAG, only_checks, FORMAT, "change nothing; list the files that would change"),
    OPTION("--library", NULL, FLAG, documents_library, DOC, "describe Nova's own library"),
    OPTION("--private", NULL, FLAG, shows_private, DOC, "include what is not public"),
    OPTION("--filter", "TEXT", STRING, filter, TEST, "run only the tests whose names contain TEXT"),
    OPTION("--interp", NULL, FLAG, interprets, RUN, "interpret the program, and stop at undefined behaviour"),
    OPTION("--seed", "N", STRING, seed, RUN, "with --interp: the order in which threads take turns"),
    OPTION("--at", "FILE:LINE", STRING, at, INSPECT, "the line to look at, just before it runs"),
    OPTION("--json", NULL, FLAG, json, INSPECT, "answer in JSON"),
    OPTION("--debug", NULL, FLAG, debug, PROGRAM, "compile quickly; the default, except for `build`"),
    OPTION("--release", NULL, FLAG, release, PROGRAM, "optimise, keeping every check"),
    OPTION("--profile", "hosted|freestanding", CHOICE, profile, PROGRAM, "with or without an operating system"),
    OPTION("--kernel", "PORT", STRING, kernel, PROGRAM, "add the kernel library, over a port's name or header"),
    OPTION("--target", "TRIPLE", STRING, target, PROGRAM, "compile for another machine"),
    OPTION("--no-float", NULL, FLAG, no_float, PROGRAM, "reject floating-point types"),
    OPTION("--define", "NAME", LIST, defines, PROGRAM, "make `@when(NAME)` hold"),
    OPTION("--deny", "unsafe|gc|wild|defer|alloc", CHOICES, denied, PROGRAM, "reject these, separated by commas"),
    OPTION("--trusted", NULL, FLAG, trusted, PROGRAM, "let the package make promises about threads"),
    OPTION("--lint", NULL, FLAG, lint, PROGRAM, "give the optional warnings too"),
    OPTION("--no-bce", NULL, FLAG, no_bce, PROGRAM, "neither remove nor hoist bounds checks"),
    OPTION("--no-oce", NULL, FLAG, no_oce, PROGRAM, "neither remove nor hoist overflow checks"),
    OPTION("--no-reserve", NULL, FLAG, no_reserve, PROGRAM, "reserve no room ahead of a run of appends"),
    OPTION("--no-placement", NULL, FLAG, no_placement, PROGRAM, "move no allocation to the stack"),
    OPTION("--no-inline", NULL, FLAG, no_inline, PROGRAM, "leave inlining to the C compiler"),
    OPTION("--explain-bounds-checks", NULL, FLAG, explain_bounds, NATIVE, "say what became of each bounds check"),
    OPTION("--explain-overflow-checks", NULL, FLAG, explain_overflow, NATIVE, "the same for overflow checks"),
    OPTION("--explain-allocations", NULL, FLAG, explain_allocations, NATIVE, "the same for allocations"),
    OPTION("--exports-header", "NAME", STRING, exports_header, PROGRAM, "the header that declares the exports"),
    OPTION("--cc", "COMMAND", STRING, cc, NATIVE, "the C compiler; by default $CC, else cc"),
    OPTION("--cflag", "FLAG", LIST, c.flags, C_SOURCE, "pass a flag to the C compiler"),
    OPTION("-I", "FOLDER", LIST, c.include_dirs, C_SOURCE, "look there for C headers"),
    OPTION("-l", "LIBRARY", LIST, c.libraries, NATIVE, "link a C library"),
    OPTION("-g", NULL, FLAG, debug_info, NATIVE, "keep information for a debugger"),
    OPTION("--verbose", NULL, FLAG, verbose, NATIVE, "print each command that runs"),
    OPTION("-j", "N", NUMBER, jobs, PROGRAM, "use N threads; by default one for each processor"),
    OPTION("--no-cache", NULL, FLAG, no_cache, PROGRAM, "neither read nor write the build cache"),
    OPTION("--diagnostics-format", "text|json", CHOICE, diagnostics_format, PACKAGE, "JSON goes to standard output"),
    OPTION("--timings", NULL, FLAG, timings, PROGRAM, "print the milliseconds that each phase took"),
    OPTION("--dump-nir", NULL, FLAG, dump_nir, PROGRAM, "print the intermediate form of each function"),
    OPTION("--check-library", NULL, FLAG, check_library, PROGRAM, "check all of the library too"),
    {0},
};

enum { NUMBER_LIMIT = 1024, HELP_COLUMN = 26 };

const char *suggestion_hint(Arena *arena, const Suggestion *suggestion) {
    return suggestion->best.at ? arena_printf(arena, "; did you mean `%.*s`?", STR_ARG(suggestion->best)) : "";
}

static bool find_choice(const Option *option, Str value, uint32_t *position, Text *log) {
    *position = 1;
    for (Str rest = str_from(option->value); rest.len; ++*position)
        if (str_equal(str_split(&rest, '|'), value)) return true;
    return log_error(log, "`%s` takes %s, not `%.*s`", option->name, option->value, STR_ARG(value));
}

static bool store_number(const Option *option, const char *value, uint32_t *field, Text *log) {
    unsigned long number = strspn(value, "0123456789") == strlen(value) ? strtoul(value, NULL, 10) : 0;
    *field = (uint32_t)number;
    return (number > 0 && number <= NUMBER_LIMIT) ||
           log_error(log, "`%s` takes a number from 1 to %d, not `%s`", option->name, NUMBER_LIMIT, value);
}

static bool store(Arena *arena, const Option *option, const char *value, Arguments *arguments, Text *log) {
    void *field = (char *)arguments + option->field;
    if (!option->value) {
        *(bool *)field = true;
        return !value || log_error(log, "`%s` takes no value", option->name);
    }
    if (!value || !*value) return log_error(log, "`%s` needs a value: %s", option->name, option->value);
    switch (option->kind) {
    case OPTION_FLAG: break;
    case OPTION_STRING: *(const char **)field = value; return true;
    case OPTION_LIST: VEC_PUSH(arena, (StringVec *)field, value); return true;
    case OPTION_NUMBER: return store_number(option, value, field, log);
    case OPTION_CHOICE: return find_choice(option, str_from(value), field, log);
    case OPTION_CHOICES:
        for (Str rest = str_from(value); rest.len;) {
            uint32_t position;
            if (!find_choice(option, str_split(&rest, ','), &position, log)) return false;
            *(uint32_t *)field |= 1u << (position - 1);
        }
        return true;
    }
    UNREACHABLE();
}

// `*value` is what is joined to the name, as in `--emit=c` and `-j2`.
static const Option *find_option(Arena *arena, const Command *command, const char *word, const char **value,
                                 Text *log) {
    bool is_long = word[1] == '-';
    Str name = {word, is_long ? strcspn(word, "=") : 2};
    *value = word[name.len] ? word + name.len + is_long : NULL;
    Suggestion suggestion = {.wanted = {word, strcspn(word, "=")}};
    for (const Option *option = option_table; option->name; option++) {
        bool applies = option->group & command->groups;
        if (str_is(name, option->name) && (is_long || option->value || !*value))
            return applies ? option
                           : (log_error(log, "`novac %s` has no option `%s`", command->name, option->name), NULL);
        if (applies && option->name[1] == '-') suggestion_offer(&suggestion, str_from(option->name));
    }
    log_error(log, "unknown option `%s`%s", word, suggestion_hint(arena, &suggestion));
    return NULL;
}

bool arguments_parse(Arena *arena, const Command *command, StringVec words, Arguments *arguments, Text *log) {
    *arguments = (Arguments){.command = command};
    bool has_options = true;
    for (uint32_t i = 0; i < words.len; i++) {
        const char *word = words.at[i], *value;
        if (!has_options || word[0] != '-' || !word[1]) {
            bool is_for_program = !has_options && command->groups & GROUP_PASSES_ON;
            VEC_PUSH(arena, is_for_program ? &arguments->program_arguments : &arguments->operands, word);
        } else if (strcmp(word, "--") == 0) {
            has_options = false;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            arguments->help = true;
        } else {
            const Option *option = find_option(arena, command, word, &value, log);
            if (option && option->value && !value && i + 1 < words.len) value = words.at[++i];
            if (!option || !store(arena, option, value, arguments, log)) return false;
        }
    }
    return !(arguments->debug && arguments->release) || log_error(log, "give `--debug` or `--release`, not both");
}

void arguments_describe(Text *out, unsigned groups) {
    for (const Option *option = option_table; option->name; option++) {
        if (!(option->group & groups)) continue;
        size_t start = out->len;
        text_printf(out, "  %s%s%s", option->name, option->value ? " " : "", option->value ? option->value : "");
        if (out->len - start + 2 > HELP_COLUMN) {
            text_char(out, '\n');
            start = out->len;
        }
        text_repeat(out, ' ', HELP_COLUMN - (out->len - start));
        text_printf(out, "%s\n", option->help);
    }
}
