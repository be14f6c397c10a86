#include "build/package/dist.h"
#include "build/depfile.h"
#include "build/native/toolchain.h"
#include "build/output.h"

typedef struct {
    Arena *arena;
    const char *folder;
    StringVec units, include_dirs, quote_dirs; // relative to `folder`
    Text *log;
} Release;

// Where a package's file or folder goes, or NULL after logging that it is not the package's own.
static const char *release_path(Release *release, const Manifest *package, const char *path) {
    const char *inner = path_within(release->arena, package->folder, path);
    if (inner) return path_tidy(release->arena, arena_printf(release->arena, "packages/%s/%s", package->name, inner));
    log_error(release->log, "a release cannot hold `%s`, which is outside the package `%s`", path, package->name);
    return NULL;
}

static bool copy_file(Release *release, const Manifest *package, const char *path) {
    const char *target = release_path(release, package, path);
    Str text;
    int error = file_read(release->arena, path, SIZE_MAX, &text);
    if (error) return log_file_error(release->log, "read", path, error);
    return target && output_write_file(path_join(release->arena, release->folder, target), text, release->log);
}

static bool is_shipped(const char *path) {
    Str name = str_from(path_name(path));
    return str_ends_with(name, STR(".h")) || str_ends_with(name, STR(".inc")) ||
           str_starts_with(name, STR("LICENSE")) || str_starts_with(name, STR("COPYING")) ||
           str_starts_with(name, STR("README"));
}

static bool add_paths(Release *release, const Manifest *package, StringVec paths, StringVec *into) {
    for (uint32_t i = 0; i < paths.len; i++) {
        VEC_PUSH(release->arena, into, release_path(release, package, paths.at[i]));
        if (!VEC_LAST(into)) return false;
    }
    return true;
}

static bool copy_package(Release *release, const Manifest *package) {
    Arena *arena = release->arena;
    const char *output = path_join(arena, package->folder, OUTPUT_FOLDER);
    StringVec files = {0};
    int error = directory_find_files(arena, package->folder, "", &files);
    if (error) return log_file_error(release->log, "read", package->folder, error);
    for (uint32_t i = 0; i < files.len; i++) {
        const char *path = files.at[i];
        bool is_own = path_within(arena, package->folder, path) && !path_within(arena, output, path) &&
                      !path_within(arena, release->folder, path);
        if (is_shipped(path) && is_own && !copy_file(release, package, path)) return false;
    }
    for (uint32_t i = 0; i < package->c.files.len; i++)
        if (!copy_file(release, package, package->c.files.at[i])) return false;
    return add_paths(release, package, package->c.files, &release->units) &&
           add_paths(release, package, package->c.include_dirs, &release->include_dirs) &&
           add_paths(release, package, package->c.quote_dirs, &release->quote_dirs);
}

// Each as one word of a shell command in a Makefile, after `option`.
static void write_words(Text *out, const char *option, StringVec words) {
    for (uint32_t i = 0; i < words.len; i++) {
        const char *word = words.at[i];
        bool needs_quotes = strpbrk(word, " \t\n\"'`$&|;<>()[]{}*?!#~\\");
        text_printf(out, " %s%s", option, needs_quotes ? "'" : "");
        for (; *word; word++)
            text_puts(out, *word == '\''  ? "'\\''"
                           : *word == '$' ? "$$"
                           : *word == '#' ? "$(HASH)"
                                          : (char[]){*word == '\n' ? ' ' : *word, 0});
        if (needs_quotes) text_char(out, '\'');
    }
}

static void write_variables(Text *out, const Release *release, const Workspace *workspace,
                            const NativeOptions *options) {
    text_puts(out, "CFLAGS ?= -O2 -ftree-vectorize\nPREFIX ?= /usr/local\nHASH := \\#\nNOVA_CFLAGS = -Igenerated");
    write_words(out, "", toolchain_required_flags(release->arena, options));
    write_words(out, "-I", release->include_dirs);
    write_words(out, "-iquote ", release->quote_dirs);
    text_puts(out, "\nPACKAGE_FLAGS =");
    write_words(out, "", workspace->c.flags);
    text_puts(out, "\nLIBRARIES =");
    write_words(out, "-l", workspace->c.libraries);
    text_puts(out, " -lm -pthread\nOBJECTS =");
    for (uint32_t i = 0; i < release->units.len; i++) text_printf(out, " unit%u.o", i);
}

static Str makefile(const Release *release, const Workspace *workspace, const NativeOptions *options) {
    const Manifest *root = VEC_LAST(&workspace->packages);
    Text out = {0};
    text_printf(&out, "# %s %s, as C that novac generated. `make` needs only a C11 compiler.\n\n", root->name,
                root->version);
    text_printf(&out, "RESULT = %s%s\n", root->name, options->is_object ? ".o" : "");
    write_variables(&out, release, workspace, options);
    text_printf(&out, "\n\n$(RESULT): $(OBJECTS)\n\t$(CC) $(CFLAGS) $(PACKAGE_FLAGS) $(LDFLAGS) -o $@ $(OBJECTS) %s\n",
                options->is_object ? "-r -nostdlib" : "$(LIBRARIES) $(LDLIBS)");
    for (uint32_t i = 0; i < release->units.len; i++) {
        text_printf(&out, "\nunit%u.o: ", i);
        depfile_render_path(&out, release->units.at[i]);
        text_puts(&out, "\n\t$(CC) $(NOVA_CFLAGS) $(PACKAGE_FLAGS) $(CPPFLAGS) $(CFLAGS) -o $@ -c");
        write_words(&out, "", (StringVec){.at = &release->units.at[i], .len = 1});
        text_char(&out, '\n');
    }
    const char *place = options->is_object ? "lib" : "bin";
    text_printf(
        &out,
        "\ninstall: $(RESULT)\n\tmkdir -p \"$(DESTDIR)$(PREFIX)/%s\"\n\tcp -f $(RESULT) \"$(DESTDIR)$(PREFIX)/%s/\"\n",
        place, place);
    text_puts(&out, "\nclean:\n\trm -f $(RESULT) $(OBJECTS)\n\n.PHONY: install clean\n");
    return text_finish(&out, release->arena);
}

bool dist_write(Arena *arena, const char *folder, const Workspace *workspace, const NativeOptions *options,
                CFiles generated, Text *log) {
    Release release = {.arena = arena, .folder = folder, .log = log};
    if (file_info(path_join(arena, folder, MANIFEST_NAME)).kind != FILE_MISSING)
        return log_error(log, "`%s` is a package; write the release to a folder of its own", folder);
    if (!output_write_c(path_join(arena, folder, "generated"), generated, log)) return false;
    for (uint32_t i = 0; i < generated.len; i++)
        if (str_ends_with(str_from(generated.at[i].path), STR(".c")))
            VEC_PUSH(arena, &release.units, path_join(arena, "generated", generated.at[i].path));
    for (uint32_t i = 0; i < workspace->packages.len; i++)
        if (!copy_package(&release, workspace->packages.at[i])) return false;
    return output_write_file(path_join(arena, folder, "Makefile"), makefile(&release, workspace, options), log);
}
