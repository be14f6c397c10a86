// `new` and `fetch`.
#include "build/package/scaffold.h"
#include "cli/project.h"

int command_new(Arena *arena, const Arguments *arguments, Text *log) {
    if (arguments->operands.len != 1) return log_error(log, "`novac new` takes the name of one folder"), STATUS_MISUSE;
    return package_create(arena, arguments->operands.at[0], arguments->library, log) ? STATUS_OK : STATUS_MISUSE;
}

int command_fetch(Arena *arena, const Arguments *arguments, Text *log) {
    if (arguments->update && arguments->offline)
        return log_error(log, "give `--update` or `--offline`, not both"), STATUS_MISUSE;
    Project project;
    int status = project_load(arena, arguments, &project, log);
    if (status != STATUS_OK || project.root->path) return status;
    return log_error(log, "`%s` is not a package", arguments->operands.at[0]), STATUS_MISUSE;
}
