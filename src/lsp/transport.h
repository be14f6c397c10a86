// JSON-RPC messages on standard input and output, each after a `Content-Length` header.
#ifndef NOVAC_LSP_TRANSPORT_H
#define NOVAC_LSP_TRANSPORT_H
#include "base/text.h"

#include <jansson.h>

// A zeroed Transport is ready.
typedef struct {
    Text unread;
} Transport;

// Waits for the next message. False at the end of the input. `*message` is NULL if it is not JSON.
bool transport_receive(Transport *transport, json_t **message);
// Whether input is there, or arrives within the time. Several threads may ask at once.
bool transport_has_input(const Transport *transport, int milliseconds);
// Takes the reference.
void transport_send(json_t *message);

// A JSON string of any bytes; one that is not valid UTF-8 becomes U+FFFD.
json_t *json_text(Str text);
static inline Str json_str(const json_t *string) {
    return json_is_string(string) ? (Str){json_string_value(string), json_string_length(string)} : (Str){0};
}

#endif
