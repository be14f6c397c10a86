// The boundary with C: which types cross it, and which names C can have.
#include "check/decl/internal.h"

// Types.

static const char *stored_obstacle(Worker *worker, const Type *type);

static const char *struct_obstacle(Worker *worker, const Type *type) {
    const Decl *adt = type->decl;
    if (DECL_IS(adt, EXTERN)) return NULL;
    if (!DECL_IS(adt, REPR) && adt->lang != LANG_UNSAFE_CELL) {
        if (adt->lang == LANG_OPTIONAL) return "C has no optionals; a raw pointer can be null by itself";
        if (in_library(adt)) return "the library's types are not laid out for C";
        return adt->kind == DECL_ENUM ? "an enum needs an integer type, such as `@repr(u8)`"
                                      : "a struct needs `@repr(C)`";
    }
    // The fields of a type without parameters are checked where it is declared.
    for (uint32_t i = 0; type->args.len > 0 && adt->kind == DECL_STRUCT && i < type_field_count(worker, type, 0); i++) {
        const char *obstacle = stored_obstacle(worker, type_field(worker, type, 0, i));
        if (obstacle) return obstacle;
    }
    return NULL;
}

// Why C cannot hold a value of the type, or NULL.
static const char *stored_obstacle(Worker *worker, const Type *type) {
    switch (type->kind) {
    case TYPE_VOID:
    case TYPE_NEVER: return "it can only be a result";
    case TYPE_POINTER: return type_is_unsized(type->args.at[0]) ? "a pointer to a `dyn` is two words" : NULL;
    case TYPE_FN: return type->flags & TYPE_C_ABI ? NULL : "a C function pointer is written `extern \"C\" fn(…)`";
    case TYPE_REF:
        return type_is_view(type) ? "pass its `ptr` and its `length`" : "use a raw pointer, `*T` or `*mut T`";
    case TYPE_ARRAY: {
        const Type *length = type->args.at[1];
        return length->kind == TYPE_VALUE && length->value == 0 ? "C has no empty arrays"
                                                                : stored_obstacle(worker, type->args.at[0]);
    }
    case TYPE_TUPLE: return "use a `@repr(C)` struct";
    case TYPE_ADT: return struct_obstacle(worker, type);
    default: return NULL;
    }
}

static const char *passed_obstacle(Worker *worker, const Type *type) {
    if (type->kind == TYPE_ARRAY) return "C passes an array as a pointer to its first element";
    if (type->kind == TYPE_PARAM) return "a type parameter can cross only behind a pointer";
    const char *obstacle = stored_obstacle(worker, type);
    if (obstacle || type->kind != TYPE_ADT) return obstacle;
    if (type_is_pinned(worker, type)) return "it cannot move, so pass a pointer to it";
    return type_needs_drop(worker, type) ? "C would not destroy it, so pass a pointer to it" : NULL;
}

bool c_type_require(Worker *worker, const Type *type, Crossing crossing, Span span) {
    if (has_error(type) || (crossing == CROSS_RESULT && (type->kind == TYPE_VOID || type->kind == TYPE_NEVER)))
        return true;
    const char *obstacle = crossing == CROSS_STORED ? stored_obstacle(worker, type) : passed_obstacle(worker, type);
    if (obstacle)
        diag_note(diag_report(worker->diags, DIAG_NOT_A_C_TYPE, span, "`%s` cannot cross to C", shown(worker, type)),
                  "%s", obstacle);
    return !obstacle;
}

static bool is_owned_string(const Type *type) {
    return type_is_lang(type_is_lang(type, LANG_OPTIONAL) ? type->args.at[0] : type, LANG_C_STRING);
}

static Diag *refuse(Worker *worker, DiagKind kind, const Decl *decl, const char *reason) {
    return diag_report(worker->diags, kind, decl->span, "`%s` %s", decl->name->text, reason);
}

// An initialiser macro builds its value in place, so it may give and take what no call could.
static void validate_function(Worker *worker, const Decl *function) {
    const AstItem *ast = function->ast;
    bool is_extern = DECL_IS(function, EXTERN), is_macro = is_extern && DECL_IS(function, CONSTANT);
    if (function->generics.params.len > 0 && (is_extern || DECL_IS(function, EXPORT))) {
        Diag *diag = refuse(worker, DIAG_BAD_ATTRIBUTE, function, "has one C symbol, so it cannot be generic");
        if (!is_extern) diag_note(diag, "`@callback` gives each instance a C address");
        return;
    }
    if (DECL_IS(function, HAS_RECEIVER)) {
        if (!is_extern) refuse(worker, DIAG_BAD_ATTRIBUTE, function, "is called from C, so it cannot take `this`");
        return;
    }
    for (uint32_t i = 0; i < function->function.params.len; i++)
        c_type_require(worker, function->function.params.at[i].type.type, is_macro ? CROSS_STORED : CROSS_PARAMETER,
                       ast->function.params.at[i].type->span);
    const Type *result = function->function.result.type;
    if (ast->function.result && !(is_extern && is_owned_string(result)))
        c_type_require(worker, result, is_macro ? CROSS_STORED : CROSS_RESULT, ast->function.result->span);
}

// Names.

static bool is_identifier(Str text) {
    for (size_t i = 0; i < text.len; i++) {
        char c = text.at[i];
        if (!(c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (i > 0 && c >= '0' && c <= '9'))) return false;
    }
    return text.len > 0;
}

static bool is_c_keyword(Str text) {
    Str rest =
        STR("auto break case char const continue default do double else enum extern float for goto if inline int "
            "long register restrict return short signed sizeof static struct switch typedef union unsigned void "
            "volatile while bool true false NULL asm typeof _Alignas _Alignof _Atomic _Bool _Complex _Generic "
            "_Imaginary _Noreturn _Static_assert _Thread_local");
    while (rest.len)
        if (str_equal(str_split(&rest, ' '), text)) return true;
    return false;
}

static bool require_c_name(Worker *worker, Str name, Span span) {
    const char *reason = !is_identifier(name) ? "is not a C identifier"
                         : is_c_keyword(name) ? "is a keyword in C"
                                              : NULL;
    if (reason) diag_report(worker->diags, DIAG_BAD_C_NAME, span, "`%.*s` %s", STR_ARG(name), reason);
    return !reason;
}

// Where the item's C name is written.
static Span name_span(const AstItem *item, const char *attribute_name) {
    const AstAttribute *attribute = ast_find_attribute(item->attributes, attribute_name);
    return attribute && attribute->args.len ? attribute->args.at[0]->span : item->name.span;
}

static void validate_export_name(Worker *worker, const Decl *decl) {
    Symbol name = decl->c.name;
    Span span = name_span(decl->ast, "export");
    if (!require_c_name(worker, symbol_str(name), span)) return;
    Map *exports = &tables_of(worker)->exports;
    const Decl *first = map_get(exports, name);
    const Options *options = &worker->program->options;
    bool has_entry =
        options->needs_main || options->testing || (!options->freestanding && !decl->parent && decl->name == name);
    if (first)
        diag_label(diag_report(worker->diags, DIAG_BAD_C_NAME, span, "the symbol `%s` is exported twice", name->text),
                   first->span, "first exported here");
    else if ((str_starts_with(symbol_str(name), STR("nv_")) && !in_library(decl)) ||
             (has_entry && symbol_is(name, "main")))
        diag_report(worker->diags, DIAG_BAD_C_NAME, span, "the symbol `%s` belongs to the generated C", name->text);
    else
        map_put(worker->keep, exports, name, decl);
}

// A typedef name, or a tag after `struct` or `union`.
static void validate_c_type_name(Worker *worker, const Decl *adt) {
    Str name = symbol_str(adt->c.name), tag = name, first = str_split(&tag, ' ');
    require_c_name(worker, (str_is(first, "struct") || str_is(first, "union")) && tag.len ? tag : name,
                   name_span(adt->ast, "ctype"));
}

// A member of a nested struct or union is reached as `outer.inner`.
static void validate_member_name(Worker *worker, const Field *field) {
    Str rest = symbol_str(field->c_name);
    Span span = name_span(field->ast, "cname");
    if (str_ends_with(rest, STR("."))) require_c_name(worker, rest, span);
    while (require_c_name(worker, str_split(&rest, '.'), span) && rest.len) {
    }
}

static void validate_struct(Worker *worker, const Decl *adt) {
    const Variant *only = adt->adt.variants.at;
    bool is_extern = DECL_IS(adt, EXTERN);
    if (is_extern)
        validate_c_type_name(worker, adt);
    else
        require_c_name(worker, symbol_str(adt->name), adt->span);
    if (is_extern && adt->ast->generics.len > 0)
        refuse(worker, DIAG_NOT_A_C_TYPE, adt, "is imported from C, so it cannot be generic");
    if (!is_extern && only->fields.len == 0)
        refuse(worker, DIAG_NOT_A_C_TYPE, adt, "has no fields, and C has no empty structs");
    for (const Field *field = only->fields.at; field < LIST_END(only->fields); field++) {
        const Type *type = field->type.type;
        validate_member_name(worker, field);
        bool is_scalar = type_is_integer(type) || type->kind == TYPE_BOOL;
        if (c_type_require(worker, type, CROSS_STORED, field->ast->type->span) && field->bitfield && !is_scalar &&
            !has_error(type))
            diag_report(worker->diags, DIAG_BAD_ATTRIBUTE, field->span, "a `@bitfield` is an integer or a `bool`");
    }
}

void c_boundary_validate(Worker *worker, const Decl *decl) {
    if (DECL_IS(decl, EXPORT)) validate_export_name(worker, decl);
    if (DECL_IS(decl, EXTERN) && decl->kind != DECL_STRUCT)
        require_c_name(worker, symbol_str(decl->c.name), name_span(decl->ast, "cname"));
    if (decl->kind == DECL_FUNCTION)
        validate_function(worker, decl);
    else if (decl->kind == DECL_STRUCT)
        validate_struct(worker, decl);
    else if (decl->kind != DECL_ENUM)
        c_type_require(worker, decl->type.type, CROSS_STORED, decl->ast->variable.type->span);
}
