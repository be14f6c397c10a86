// NIR as text: whole bodies for `--dump-nir`, and places for diagnostics.
#ifndef NOVAC_NIR_PRINT_H
#define NOVAC_NIR_PRINT_H
#include "nir/body.h"

void nir_print(Text *out, Worker *worker, const Body *body);

// A place as the user would write it (`node.left`, `*box`, `items[_]`, a closure's capture by its own name), in the
// worker's scratch. NULL if it is rooted at a temporary or the result.
const char *place_name(Worker *worker, const Body *body, PlaceId place);

#endif
