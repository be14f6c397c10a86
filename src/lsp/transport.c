#include "lsp/transport.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 16 };
#define LONGEST_MESSAGE ((size_t)1 << 30)

static bool read_more(Transport *transport) {
    text_reserve(&transport->unread, READ_SIZE);
    ssize_t count;
    do count = read(STDIN_FILENO, LIST_END(transport->unread), READ_SIZE);
    while (count < 0 && errno == EINTR);
    if (count > 0) transport->unread.len += (size_t)count;
    return count > 0;
}

static void consume(Transport *transport, size_t count) {
    memmove(transport->unread.at, transport->unread.at + count, transport->unread.len -= count);
}

// Looks anywhere in the header, which begins with the rest of a message whose length was wrong. 0 if there is none.
static size_t content_length(Str header) {
    const Str name = STR("Content-Length:");
    for (size_t end = header.len; end >= name.len; end--) {
        if (strncasecmp(header.at + end - name.len, name.at, name.len) != 0) continue;
        unsigned long long length = strtoull(header.at + end, NULL, 10);
        return length <= LONGEST_MESSAGE ? (size_t)length : 0;
    }
    return 0;
}

bool transport_receive(Transport *transport, json_t **message) {
    const Str separator = STR("\r\n\r\n");
    size_t header;
    while ((header = str_find(text_str(&transport->unread), separator)) == transport->unread.len)
        if (!read_more(transport)) return false;
    size_t length = content_length((Str){text_cstr(&transport->unread), header});
    consume(transport, header + separator.len);
    while (transport->unread.len < length)
        if (!read_more(transport)) return false;
    *message = json_loadb(transport->unread.at, length, JSON_ALLOW_NUL, NULL);
    consume(transport, length);
    return true;
}

bool transport_has_input(const Transport *transport, int milliseconds) {
    return transport->unread.len || poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, milliseconds) > 0;
}

void transport_send(json_t *message) {
    json_object_set_new(message, "jsonrpc", json_string("2.0"));
    char *text = json_dumps(message, JSON_COMPACT);
    if (!text) out_of_memory();
    printf("Content-Length: %zu\r\n\r\n%s", strlen(text), text);
    fflush(stdout);
    free(text);
    json_decref(message);
}

json_t *json_text(Str text) {
    Text valid = {0};
    for (size_t length; (length = utf8_valid_prefix(text)) < text.len; text = str_slice(text, length + 1, text.len)) {
        text_append(&valid, str_slice(text, 0, length));
        text_puts(&valid, "\xEF\xBF\xBD");
    }
    text_append(&valid, text);
    json_t *string = json_stringn(text_cstr(&valid), valid.len);
    text_free(&valid);
    return string;
}
