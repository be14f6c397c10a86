#include "build/package/scaffold.h"
#include "build/output.h"

static const char program_source[] = "fn main() {\n"
                                     "    Console.writeLine(\"Hello, world!\");\n"
                                     "}\n";

static const char library_source[] = "/// The sum of two numbers.\n"
                                     "public fn add(a: i32, b: i32) -> i32 => a + b;\n"
                                     "\n"
                                     "@test\n"
                                     "fn addsTwoNumbers() {\n"
                                     "    assert(add(2, 3) == 5);\n"
                                     "}\n";

bool package_create(Arena *arena, const char *folder, bool is_library, Text *log) {
    folder = path_tidy(arena, folder);
    const char *existing = path_resolve(arena, folder), *name = path_name(existing ? existing : folder);
    if (!package_name_is_valid(name))
        return log_error(log, "`%s` cannot name a package: begin with a letter, and use letters, digits, `_` and `-`",
                         name);
    const char *manifest =
        arena_printf(arena, "[package]\nname = \"%s\"\nversion = \"0.1.0\"\nkind = \"%s\"\n\n[dependencies]\n", name,
                     is_library ? "library" : "executable");
    CFile files[] = {
        {.path = MANIFEST_NAME, .text = str_from(manifest)},
        {.path = is_library ? "src/lib.nova" : "src/main.nova",
         .text = str_from(is_library ? library_source : program_source)},
        {.path = ".gitignore", .text = STR("/" OUTPUT_FOLDER "/\n")},
    };
    uint32_t count = 0;
    while (count < COUNT_OF(files) && file_info(path_join(arena, folder, files[count].path)).kind == FILE_MISSING)
        count++;
    if (count < 2) return log_error(log, "`%s` already exists", path_join(arena, folder, files[count].path));
    return output_write_c(folder, (CFiles){files, count}, log);
}
