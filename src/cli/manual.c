// The manual page and the shells' completions, written from the tables of commands and options.
#include "cli/commands.h"

static void roff_line(Text *out, const char *text) {
    text_puts(out, "\\&");
    bool is_code = false;
    for (; *text; text++) {
        if (*text == '`')
            text_puts(out, (is_code = !is_code) ? "\\fB" : "\\fR");
        else
            text_puts(out, *text == '-' ? "\\-" : *text == '\\' ? "\\e" : (char[]){*text, 0});
    }
    text_char(out, '\n');
}

static void roff_entry(Text *out, const char *term, const char *meaning) {
    text_puts(out, ".TP\n");
    roff_line(out, term);
    roff_line(out, meaning);
}

static const char *commands_taking(Arena *arena, const Option *option) {
    const char *names = NULL;
    for (const Command *command = command_table; command->name; command++)
        if (command->groups & option->group)
            names = names ? arena_printf(arena, "%s, %s", names, command->name) : command->name;
    return names ? names : "";
}

int command_manual(Arena *arena, const Arguments *arguments, Text *log) {
    (void)arguments, (void)log;
    Text out = {0};
    text_puts(&out, ".TH NOVAC 1 \"\" \"novac " NOVAC_VERSION
                    "\"\n.SH NAME\nnovac \\- the compiler for Nova\n.SH SYNOPSIS\n");
    roff_line(&out, "`novac` COMMAND [OPTION...] [FILE...]");
    text_puts(&out, ".SH DESCRIPTION\n");
    roff_line(&out,
              "novac checks Nova programs, translates them to C, and has the C compiler build that. It works on the "
              ".nova and .c files that it is given, or else on the package of the nearest `nova.toml`.");
    text_puts(&out, ".SH COMMANDS\n");
    for (const Command *command = command_table; command->name; command++)
        roff_entry(&out, arena_printf(arena, "`%s` %s", command->name, command->operands), command->summary);
    text_puts(&out, ".SH OPTIONS\n");
    for (const Option *option = option_table; option->name; option++)
        roff_entry(&out, arena_printf(arena, "`%s` %s", option->name, option->value ? option->value : ""),
                   arena_printf(arena, "%s (%s)", option->help, commands_taking(arena, option)));
    text_puts(&out, ".SH ENVIRONMENT\n");
    roff_entry(&out, "`CC`", "the C compiler, unless `--cc` is given");
    roff_entry(&out, "`NOVAC_CACHE`", "the build cache; by default $XDG_CACHE_HOME/novac or ~/.cache/novac");
    roff_entry(&out, "`NOVAC_CACHE_MB`", "its size limit; by default 2048");
    roff_entry(&out, "`NO_COLOR`", "diagnostics without colour");
    text_puts(&out, ".SH EXIT STATUS\n");
    roff_line(&out,
              "0 for success, 1 for errors in the program, 2 for misuse. `run` and `test` give the program's own.");
    print_text(&out);
    return STATUS_OK;
}

static bool has_choices(const Option *option) {
    return option->kind == OPTION_CHOICE || option->kind == OPTION_CHOICES;
}

static void write_choices(Text *out, const Option *option) {
    for (const char *at = option->value; *at; at++) text_char(out, *at == '|' ? ' ' : *at);
}

static void write_bash(Text *out) {
    text_puts(out, "_novac() {\n    local word=${COMP_WORDS[COMP_CWORD]} words=\n    if ((COMP_CWORD == 1)); then\n    "
                   "    words='");
    for (const Command *command = command_table; command->name; command++) text_printf(out, "%s ", command->name);
    text_puts(out, "--help --version'\n    elif [[ $word == -* ]]; then\n        case ${COMP_WORDS[1]} in\n");
    for (const Command *command = command_table; command->name; command++) {
        text_printf(out, "        %s) words='", command->name);
        for (const Option *option = option_table; option->name; option++)
            if (option->group & command->groups) text_printf(out, "%s ", option->name);
        text_puts(out, "--help' ;;\n");
    }
    text_puts(out, "        esac\n    else\n        case ${COMP_WORDS[COMP_CWORD - 1]} in\n");
    for (const Option *option = option_table; option->name; option++) {
        if (!has_choices(option)) continue;
        text_printf(out, "        %s) words='", option->name);
        write_choices(out, option);
        text_puts(out, "' ;;\n");
    }
    text_puts(out, "        esac\n    fi\n    COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n}\ncomplete -o "
                   "default -F _novac novac\n");
}

// Without the characters that a shell's completion would read as syntax.
static void write_plain(Text *out, const char *text) {
    for (; *text; text++)
        if (!strchr("`'\"$[]:\\", *text)) text_char(out, *text);
}

static void write_zsh_option(Text *out, const Option *option) {
    text_printf(out, " \\\n    '%s%s[", option->kind == OPTION_LIST ? "*" : "", option->name);
    write_plain(out, option->help);
    text_puts(out, has_choices(option) ? "]:value:(" : option->value ? "]:value:_files'" : "]'");
    if (!has_choices(option)) return;
    write_choices(out, option);
    text_puts(out, ")'");
}

static void write_zsh(Text *out) {
    text_puts(out, "#compdef novac\nif ((CURRENT == 2)); then\n    local -a names=(\n");
    for (const Command *command = command_table; command->name; command++) {
        text_printf(out, "        '%s:", command->name);
        write_plain(out, command->summary);
        text_puts(out, "'\n");
    }
    text_puts(out,
              "    )\n    _describe command names\n    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\n");
    for (const Command *command = command_table; command->name; command++) {
        text_printf(out, "%s) _arguments '*:file:_files'", command->name);
        for (const Option *option = option_table; option->name; option++)
            if (option->group & command->groups) write_zsh_option(out, option);
        text_puts(out, " ;;\n");
    }
    text_puts(out, "esac\n");
}

static void write_fish(Text *out) {
    for (const Command *command = command_table; command->name; command++) {
        text_printf(out, "complete -c novac -f -n __fish_use_subcommand -a %s -d '", command->name);
        write_plain(out, command->summary);
        text_puts(out, "'\n");
        for (const Option *option = option_table; option->name; option++) {
            if (!(option->group & command->groups)) continue;
            bool is_long = option->name[1] == '-';
            text_printf(out, "complete -c novac -n '__fish_seen_subcommand_from %s' -%c %s%s -d '", command->name,
                        is_long ? 'l' : 's', option->name + 1 + is_long, option->value ? " -r" : "");
            write_plain(out, option->help);
            text_puts(out, has_choices(option) ? "' -f -a '" : "");
            if (has_choices(option)) write_choices(out, option);
            text_puts(out, "'\n");
        }
    }
}

int command_completion(Arena *arena, const Arguments *arguments, Text *log) {
    (void)arena;
    Str shell = arguments->operands.len == 1 ? str_from(arguments->operands.at[0]) : STR("");
    void (*write)(Text *) = str_is(shell, "bash")   ? write_bash
                            : str_is(shell, "zsh")  ? write_zsh
                            : str_is(shell, "fish") ? write_fish
                                                    : NULL;
    if (!write) return log_error(log, "`novac completion` takes bash, zsh or fish, not `%s`", shell.at), STATUS_MISUSE;
    Text out = {0};
    write(&out);
    print_text(&out);
    return STATUS_OK;
}
