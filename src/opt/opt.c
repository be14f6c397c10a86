// The passes, in order.
#include "opt/opt.h"

#include "nir/tidy.h"

void opt_body(Worker *worker, const Instance *instance, Body *body) {
    (void)instance;
    nir_tidy(worker, body);
}
