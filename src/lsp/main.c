// novac-lsp, the language server that `novac lsp` starts: its options, and the loop over messages.
#include "build/log.h"
#include "lsp/server.h"

#include <signal.h>

enum { PARSE_ERROR = -32700, INVALID_REQUEST = -32600, METHOD_NOT_FOUND = -32601, REQUEST_FAILED = -32803 };
enum { SYNC_INCREMENTAL = 2 };

static const struct {
    const char *method, *capability;
    Answer *answer;
} requests[] = {
    {"textDocument/hover", "hoverProvider", answer_hover},
    {"textDocument/definition", "definitionProvider", answer_definition},
    {"textDocument/references", "referencesProvider", answer_references},
    {"textDocument/documentHighlight", "documentHighlightProvider", answer_highlights},
    {"textDocument/rename", "renameProvider", answer_rename},
    {"textDocument/completion", "completionProvider", answer_completion},
    {"textDocument/signatureHelp", "signatureHelpProvider", answer_signature},
    {"textDocument/documentSymbol", "documentSymbolProvider", answer_symbols},
    {"workspace/symbol", "workspaceSymbolProvider", answer_workspace_symbols},
    {"textDocument/inlayHint", "inlayHintProvider", answer_inlay_hints},
    {"textDocument/formatting", "documentFormattingProvider", answer_formatting},
    {"textDocument/codeAction", "codeActionProvider", answer_code_actions},
};

static void reply(json_t *id, json_t *result) { transport_send(json_pack("{s:O, s:o?}", "id", id, "result", result)); }

static void refuse(json_t *id, int code, const char *message) {
    transport_send(
        json_pack("{s:O?, s:{s:i, s:o}}", "id", id, "error", "code", code, "message", json_text(str_from(message))));
}

static json_t *describe_server(void) {
    json_t *capabilities = json_pack("{s:{s:b, s:i, s:b}, s:{s:[s]}, s:{s:[s, s]}}", "textDocumentSync", "openClose",
                                     true, "change", SYNC_INCREMENTAL, "save", true, "completionProvider",
                                     "triggerCharacters", ".", "signatureHelpProvider", "triggerCharacters", "(", ",");
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        if (!json_object_get(capabilities, requests[i].capability))
            json_object_set_new(capabilities, requests[i].capability, json_true());
    return json_pack("{s:o, s:{s:s, s:s}}", "capabilities", capabilities, "serverInfo", "name", "novac", "version",
                     NOVAC_VERSION);
}

static const char *uri_of(const json_t *params) {
    return json_string_value(json_object_get(json_object_get(params, "textDocument"), "uri"));
}

static void run_answer(Server *server, json_t *id, Answer *answer, const json_t *params) {
    // A request about the workspace is about the program of the document that was opened last.
    Job job = {server, uri_of(params) ? document_by_uri(server->documents, uri_of(params)) : server->documents,
               .file = NULL};
    const char *error = NULL;
    json_t *result = job.document ? answer(&job, params, &error) : NULL;
    if (error)
        refuse(id, REQUEST_FAILED, error);
    else
        reply(id, result);
    job_close(&job);
}

static void handle_request(Server *server, json_t *id, const char *method, const json_t *params) {
    size_t i = 0;
    while (i < COUNT_OF(requests) && strcmp(requests[i].method, method) != 0) i++;
    if (server->is_shut_down) {
        refuse(id, INVALID_REQUEST, "the server has shut down");
    } else if (i < COUNT_OF(requests)) {
        run_answer(server, id, requests[i].answer, params);
    } else if (strcmp(method, "initialize") == 0) {
        reply(id, describe_server());
    } else if (strcmp(method, "shutdown") == 0) {
        server->is_shut_down = true;
        reply(id, NULL);
    } else {
        refuse(id, METHOD_NOT_FOUND, "unknown method");
    }
}

static void recheck_all(Server *server) {
    for (Document *document = server->documents; document; document = document->next) {
        document_find_program(document);
        document->needs_full_check = true;
    }
}

static void handle_notification(Server *server, const char *method, const json_t *params) {
    const json_t *item = json_object_get(params, "textDocument"), *changes = json_object_get(params, "contentChanges");
    const char *uri = uri_of(params);
    Document *document = document_by_uri(server->documents, uri), *changed = NULL;
    if (strcmp(method, "textDocument/didOpen") == 0 && uri) {
        changed = document_open(&server->documents, uri, json_str(json_object_get(item, "text")));
    } else if (strcmp(method, "textDocument/didChange") == 0 && document) {
        for (size_t i = 0; i < json_array_size(changes); i++) document_change(document, json_array_get(changes, i));
        changed = document;
    } else if (strcmp(method, "textDocument/didClose") == 0 && document) {
        document_close(&server->documents, document);
        diagnostics_clear(server, uri);
        recheck_all(server);
    } else if (strcmp(method, "textDocument/didSave") == 0 || strcmp(method, "workspace/didChangeWatchedFiles") == 0) {
        recheck_all(server);
    }
    if (!changed) return;
    changed->version = json_integer_value(json_object_get(item, "version"));
    changed->needs_quick_check = changed->needs_full_check = true;
}

// False for `exit`.
static bool handle_message(Server *server, const json_t *message) {
    const char *method = json_string_value(json_object_get(message, "method"));
    json_t *id = json_object_get(message, "id"), *params = json_object_get(message, "params");
    if (!message)
        refuse(NULL, PARSE_ERROR, "the message is not JSON");
    else if (!method && !json_object_get(message, "result") && !json_object_get(message, "error"))
        refuse(id, INVALID_REQUEST, "the message has no method");
    else if (method && id)
        handle_request(server, id, method, params);
    else if (method)
        handle_notification(server, method, params);
    return !method || strcmp(method, "exit") != 0;
}

static void serve(Server *server) {
    for (bool goes_on = true; goes_on;) {
        while (!server->is_shut_down && diagnostics_work(server)) continue;
        json_t *message;
        if (!transport_receive(&server->transport, &message)) break;
        goes_on = handle_message(server, message);
        json_decref(message);
    }
    while (server->documents) document_close(&server->documents, server->documents);
}

int main(int argc, char **argv) {
    static const Command command = {"lsp", "", "", GROUP_PROGRAM, NULL};
    Server server = {0};
    Text log = {0};
    StringVec words = {0};
    for (int i = 1; i < argc; i++) VEC_PUSH(&server.arena, &words, argv[i]);
    bool is_valid = arguments_parse(&server.arena, &command, words, &server.arguments, &log);
    log_flush(&log);
    server.arguments.offline = true;
    const char *cache = cache_open(&server.arena).folder;
    if (cache) server.library_folder = path_join(&server.arena, cache, "library-" NOVAC_VERSION);
    server.published = json_object();
    signal(SIGPIPE, SIG_IGN);
    if (is_valid) serve(&server);
    json_decref(server.published);
    text_free(&server.transport.unread);
    text_free(&log);
    arena_free(&server.arena);
    return !is_valid ? STATUS_MISUSE : server.is_shut_down ? STATUS_OK : STATUS_ERRORS;
}
