// The instance graph: every instance that the users' code reaches, and where each one reaches another.
#ifndef NOVAC_INSTANCE_GRAPH_H
#define NOVAC_INSTANCE_GRAPH_H
#include "instance/instance.h"

enum { INSTANTIATION_LIMIT = 64 };

typedef enum {
    SITE_CALL,       // a call or a destruction; with no callee, through a function pointer that has `effects`
    SITE_CONVERSION, // the callee becomes a value whose type allows only `effects`
    SITE_MENTION,    // a constant, a static or a table
} SiteKind;

typedef struct {
    const Instance *target;
    Node *callee; // of `target`
    Span span;
    PlaceId guard; // a place that may own a guard meanwhile, or 0
    uint8_t kind;  // a SiteKind
    uint8_t op;    // of the instruction
    Effects effects;
    bool no_alloc;
    bool is_deferred; // a call of an `@effectsOf` parameter, which counts where the function is called
    bool forwards;    // the calls that the callee defers have sites of their own here
} Site;

struct Node {
    const Instance *instance;
    const InstanceGraph *graph; // NULL until it is entered in one
    const Body *body; // the template; NULL if it has none or was not checked, and for glue under which no guard is held
    VEC(Site) sites;
    const Node *origin; // the first to reach it, at `origin_span`; NULL for a root
    Span origin_span;
    uint32_t index;
    uint32_t type_depth, growth; // the deepest type argument on the way here, and how often that grew
    bool has_sites, is_user_code;
    bool has_suspect_local; // one that may break a limit
    Effects effects;        // inferred by `effects_check`
};

struct InstanceGraph {
    VEC(Node *) nodes; // in an order that depends only on the source
};

// With no sites, and in no graph.
Node *node_create(Worker *worker, const Instance *instance);
// NULL if the graph does not reach the instance.
Node *node_of(const InstanceGraph *graph, const Instance *instance);
static inline bool node_is_user_code(const Node *node) { return node->is_user_code; }
// The nearest place in a user's code that leads to `span` in `node`.
Span node_user_span(const Node *node, Span span);
// Labels the place that chose the type arguments of a user's generic function.
void node_label_origin(Worker *worker, Diag *diag, const Node *node);

#endif
