#include "build/package/git.h"

typedef struct {
    Arena *arena;
    GitRequest *request;
    const char *mirror;
    const char *output; // of the last command, trimmed
    const char *problem;
} Git;

bool git_url_is_path(const char *url) { return url[strcspn(url, ":/")] != ':'; }

bool git_url_is_valid(const char *url) {
    static const char *const schemes[] = {"https://", "http://", "ssh://", "git://", "file://"};
    if (!url[0] || url[0] == '-' || strchr(url, '\n')) return false;
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        if (str_starts_with(str_from(url), str_from(schemes[i]))) return url[strlen(schemes[i])] != '-';
    const char *colon = strchr(url, ':');
    return git_url_is_path(url) || (colon[1] != ':' && strncmp(colon, "://", 3) != 0);
}

bool git_is_commit(const char *text) {
    size_t length = strspn(text, "0123456789abcdef");
    return !text[length] && (length == 40 || length == 64);
}

// `words` are separated by spaces; `more` ends in NULL. Variables that a git hook would pass on are left out.
static bool run(Git *git, const char *words, const char *const *more) {
    static const char *const hidden[] = {
        "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_NAMESPACE", NULL};
    StringVec command = {0};
    strings_add_words(git->arena, &command,
                      "git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c gc.auto=0 --git-dir");
    VEC_PUSH(git->arena, &command, git->mirror);
    strings_add_words(git->arena, &command, words);
    do VEC_PUSH(git->arena, &command, *more);
    while (*more++);
    Text output = {0};
    ProcessResult result = process_capture_without(command.at, hidden, &output);
    if (result.error) text_printf(&output, "cannot run `git`: %s", strerror(result.error));
    git->output = str_copy(git->arena, str_trim(text_finish(&output, git->arena))).at;
    return process_succeeded(result);
}

#define RUN(git, words, ...) run(git, words, (const char *const[]){__VA_ARGS__, NULL})

static bool fail(Git *git, const char *problem) { return git->problem = problem, false; }

static const char *wanted_name(const Git *git) {
    GitSource source = git->request->source;
    if (git->request->commit) return git->request->commit;
    if (!source.selector) return "refs/default";
    const char *kind = strcmp(source.selector, "tag") == 0      ? "refs/tags/"
                       : strcmp(source.selector, "branch") == 0 ? "refs/heads/"
                                                                : "";
    return arena_printf(git->arena, "%s%s", kind, source.ref);
}

static bool look_up(Git *git) {
    const char *name = arena_printf(git->arena, "%s^{commit}", wanted_name(git));
    if (!RUN(git, "rev-parse --quiet --verify", name) || !git_is_commit(git->output)) return false;
    git->request->commit = git->output;
    return true;
}

static bool fetch(Git *git) {
    const GitRequest *request = git->request;
    // The attributes keep a repository's own from choosing filters or changing line ends.
    const char *info = path_join(git->arena, git->mirror, "info");
    if (!RUN(git, "init --quiet --bare", "--template=")) return fail(git, git->output);
    int error = directory_create(info);
    if (!error) error = file_write(path_join(git->arena, info, "attributes"), STR("* -filter -text -ident\n"));
    if (error) return fail(git, arena_printf(git->arena, "cannot write `%s`: %s", info, strerror(error)));
    if (!RUN(git, "fetch --quiet --force --prune --no-tags --no-recurse-submodules --", request->source.url,
             "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*",
             request->source.selector ? NULL : "HEAD:refs/default"))
        return fail(git, git->output);
    if (look_up(git)) return true;
    if (request->commit)
        return fail(git, arena_printf(git->arena,
                                      "the repository lacks the pinned commit %s; `novac fetch --update` pins anew",
                                      request->commit));
    return fail(git, arena_printf(git->arena, "the repository has no %s `%s`",
                                  request->source.selector ? request->source.selector : "branch",
                                  request->source.ref ? request->source.ref : "HEAD"));
}

static const char *checkout_folder(Arena *arena, const GitRequest *request) {
    return arena_printf(arena, "%s-%.12s", request->prefix, request->commit);
}

// The folder appears whole or not at all.
static bool extract(Git *git) {
    const char *folder = checkout_folder(git->arena, git->request), *parent = path_directory(git->arena, folder),
               *temporary;
    if (file_info(folder).kind == FILE_DIRECTORY) return true;
    int error = directory_create(parent);
    if (!error) error = directory_create_temporary(git->arena, parent, &temporary);
    if (error) return fail(git, arena_printf(git->arena, "cannot write `%s`: %s", parent, strerror(error)));
    directory_remove(path_join(git->arena, git->mirror, "index"));
    bool is_read = RUN(git, "--work-tree", temporary, "read-tree", "--reset", "-u", git->request->commit);
    error = is_read ? file_rename(temporary, folder) : 0;
    if (error || !is_read) directory_remove(temporary);
    return file_info(folder).kind == FILE_DIRECTORY || fail(git, error ? strerror(error) : git->output);
}

// A mirror that fails may be damaged, so a new one is tried beside it, and replaces it only if that works.
static bool obtain(Git *git) {
    const char *mirror = git->mirror;
    bool existed = file_info(mirror).kind != FILE_MISSING,
         may_be_there = git->request->commit || git->request->is_offline;
    if (existed && may_be_there && look_up(git) && extract(git)) return true;
    if (git->request->is_offline)
        return fail(git, "it is not on this machine, and `--offline` is given; run `novac fetch` first");
    if (existed && fetch(git) && extract(git)) return true;
    git->mirror = arena_printf(git->arena, "%s.new", mirror);
    directory_remove(git->mirror);
    bool is_fetched = fetch(git) && extract(git);
    directory_remove(is_fetched ? mirror : git->mirror);
    if (is_fetched) file_rename(git->mirror, mirror);
    return is_fetched;
}

const char *git_checkout(Arena *arena, GitRequest *request, const char **problem) {
    if (request->commit && file_info(checkout_folder(arena, request)).kind == FILE_DIRECTORY)
        return checkout_folder(arena, request);
    const char *name = digest_hex(arena, digest_of(str_from(request->source.url)));
    Git git = {.arena = arena, .request = request, .mirror = path_join(arena, request->mirrors, name)};
    directory_create(request->mirrors);
    FileLock lock = file_lock(arena_printf(arena, "%s.lock", git.mirror), true);
    bool is_obtained = obtain(&git);
    file_unlock(lock);
    *problem = git.problem;
    return is_obtained ? checkout_folder(arena, request) : NULL;
}
