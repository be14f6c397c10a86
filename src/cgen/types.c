// The C type of each Nova type.
#include "cgen/generator.h"

// Removes what only the checker cares about: binders, effects, and the promises of a `dyn` or closure.
static const Type *canonical(Writer *w, const Type *type) {
    Program *program = w->worker->program;
    if (type->args.len == 0) return type->kind == TYPE_DYN ? type_dyn(program, type->decl, type->args, 0) : type;
    const Type **parts = ARENA_ARRAY(w->worker->scratch, const Type *, type->args.len);
    bool changed = false;
    for (uint32_t i = 0; i < type->args.len; i++) {
        parts[i] =
            type->args.at[i]->args.len ? ctype_of(w, type->args.at[i])->canonical : canonical(w, type->args.at[i]);
        changed |= parts[i] != type->args.at[i];
    }
    TypeList args = {parts, type->args.len};
    if (type->kind == TYPE_FN)
        return type_fn(program, args, NULL, type->flags & (TYPE_C_ABI | TYPE_VARIADIC), EFFECTS_ALL);
    if (type->kind == TYPE_DYN) return type_dyn(program, type->decl, args, 0);
    if (!changed) return type;
    switch (type->kind) {
    case TYPE_ELEMENTS: return type_elements(program, parts[0]);
    case TYPE_REF: return type_ref(program, parts[0], type_is_mut(type));
    case TYPE_POINTER: return type_pointer(program, parts[0], type_is_mut(type));
    case TYPE_ARRAY: return type_array(program, parts[0], parts[1]);
    case TYPE_TUPLE: return type_tuple(program, args);
    case TYPE_ADT: return type_adt(program, type->decl, args);
    default: return type_closure(program, type->decl, args, type->flags);
    }
}

static Form form_of_adt(Writer *w, const Type *type, const Layout *layout) {
    const Decl *decl = type->decl;
    if (decl->kind == DECL_STRUCT) return DECL_IS(decl, EXTERN) ? FORM_IMPORTED : FORM_STRUCT;
    if (layout->is_niche_enum) return decl->lang == LANG_OPTIONAL ? FORM_OPTIONAL : FORM_NICHE;
    return layout->size == layout_of(w->worker, decl->adt.tag)->size ? FORM_TAG : FORM_TAGGED;
}

static Form form_of(Writer *w, const Type *type, const Layout *layout) {
    if (layout->size == 0) return FORM_NOTHING;
    switch (type->kind) {
    case TYPE_REF:
    case TYPE_POINTER:
        return type_is_sequence(type->args.at[0])   ? FORM_VIEW
               : type->args.at[0]->kind == TYPE_DYN ? FORM_DYN
                                                    : FORM_POINTER;
    case TYPE_FN: return FORM_FUNCTION;
    case TYPE_ARRAY: return FORM_ARRAY;
    case TYPE_TUPLE:
    case TYPE_CLOSURE: return FORM_STRUCT;
    case TYPE_ADT: return form_of_adt(w, type, layout);
    default: return FORM_NUMBER;
    }
}

static const char *pointer_name(Writer *w, const char *pointee) { return declarator(w, pointee, "*"); }

static void describe_struct(Writer *w, CType *c, const Type *type) {
    c->name = format(w, "struct %s", name_of_type(w, type));
    c->named = entity_for(w, ENTITY_TYPE, type);
    c->complete = entity_for(w, ENTITY_LAYOUT, type);
}

// A debugger needs a name for the type, to show its variants.
static void describe_as(Writer *w, CType *c, const Type *same) {
    const CType *other = ctype_of(w, same);
    c->name = other->name;
    c->is_scalar = other->is_scalar;
    c->named = other->named;
    c->complete = other->complete;
    if (!is_for_debugger(w) || DECL_IS(c->canonical->decl, REPR)) return;
    c->name = name_of_type(w, c->canonical);
    c->named = entity_for(w, ENTITY_TYPE, c->canonical);
}

static void describe(Writer *w, CType *c) {
    static const char *const numbers[] = {
        [TYPE_BOOL] = "bool",    [TYPE_I8] = "int8_t",       [TYPE_I16] = "int16_t",  [TYPE_I32] = "int32_t",
        [TYPE_I64] = "int64_t",  [TYPE_ISIZE] = "ptrdiff_t", [TYPE_U8] = "uint8_t",   [TYPE_U16] = "uint16_t",
        [TYPE_U32] = "uint32_t", [TYPE_U64] = "uint64_t",    [TYPE_USIZE] = "size_t", [TYPE_F32] = "float",
        [TYPE_F64] = "double",   [TYPE_C_CHAR] = "char",
    };
    const Type *type = c->canonical;
    c->is_scalar = c->form >= FORM_NUMBER && c->form <= FORM_FUNCTION;
    switch (c->form) {
    case FORM_NOTHING: c->name = "void"; break;
    case FORM_NUMBER:
        c->name = numbers[type->kind];
        if (type_is_float(type)) c->complete = entity_for(w, ENTITY_FLOATS, NULL);
        break;
    case FORM_TAG: describe_as(w, c, type->decl->adt.tag); break;
    case FORM_OPTIONAL: describe_as(w, c, type->args.at[0]); break;
    case FORM_POINTER:
        c->name = pointer_name(w, ctype_of(w, type->args.at[0])->name);
        c->named = ctype_of(w, type->args.at[0])->named;
        break;
    case FORM_FUNCTION:
        c->name = name_of_type(w, type);
        c->named = entity_for(w, ENTITY_TYPE, type);
        break;
    case FORM_DYN: c->name = "struct nv_dyn"; break;
    case FORM_VIEW:
        if (type->args.at[0]->kind == TYPE_CHARS)
            c->name = "struct nv_str";
        else
            describe_struct(w, c, type_ref(w->worker->program, type->args.at[0], false));
        break;
    case FORM_IMPORTED:
        describe_struct(w, c, type);
        c->name = type->decl->c.name ? type->decl->c.name->text : format(w, "struct %s", type->decl->name->text);
        break;
    default: describe_struct(w, c, type); break;
    }
}

static bool ctype_equal(const void *record, const void *key) {
    return ((const CType *)record)->key == ((const CType *)key)->key;
}

static void *ctype_create(Arena *arena, const void *key) {
    CType *c = ARENA_NEW(arena, CType);
    *c = *(const CType *)key;
    c->name = str_copy(arena, str_from(c->name)).at;
    return c;
}

static bool holds_float(Worker *worker, const Type *type) {
    if (type->kind == TYPE_ARRAY) return holds_float(worker, type->args.at[0]);
    bool has_fields = type->kind == TYPE_ADT || type->kind == TYPE_TUPLE || type->kind == TYPE_CLOSURE;
    for (uint32_t v = 0; has_fields && v < type_variant_count(worker, type); v++)
        for (uint32_t i = 0; i < type_field_count(worker, type, v); i++)
            if (holds_float(worker, type_field(worker, type, v, i))) return true;
    return type_is_float(type);
}

// TinyCC picks the wrong registers for a struct with a float. It stores a returned one as whole registers, which
// overwrites the next variable unless the size is a power of two.
static bool tinycc_mishandles_in_registers(Worker *worker, const Type *type, uint64_t size) {
    return size <= 16 && ((size & (size - 1)) != 0 || holds_float(worker, type));
}

const CType *ctype_find(Writer *w, const Type *type) {
    Generator *generator = w->generator;
    CType c = {.key = type};
    const CType *found = generator->scope == SCOPE_PROGRAM
                             ? intern_table_find(&generator->type_table, type->hash, &c, ctype_equal)
                             : map_get(&generator->type_map, type);
    if (found) return found;
    c.canonical = canonical(w, type);
    c.layout = layout_of(w->worker, type);
    c.form = form_of(w, type, c.layout);
    c.trips_tinycc = c.form >= FORM_ARRAY && tinycc_mishandles_in_registers(w->worker, type, c.layout->size);
    c.is_indirect =
        c.layout->size > LARGE_SIZE || c.layout->align > 16 || (c.trips_tinycc && w->worker->program->options.debug);
    describe(w, &c);
    if (generator->scope == SCOPE_PROGRAM)
        return intern_table_intern(&generator->type_table, type->hash, &c, ctype_equal, ctype_create);
    found = ctype_create(&generator->arena, &c);
    map_put(&generator->arena, &generator->type_map, type, found);
    return found;
}

const char *type_mention(Writer *w, const Type *type) {
    const CType *c = ctype_of(w, type);
    use_entity(w, c->named);
    return c->name;
}

const char *type_use(Writer *w, const Type *type) {
    const CType *c = ctype_of(w, type);
    use_entity(w, c->named);
    use_entity(w, c->complete);
    return c->name;
}

const char *pointer_to(Writer *w, const Type *type) { return pointer_name(w, type_mention(w, type)); }

const char *table_type_use(Writer *w, const Type *erased) {
    erased = ctype_of(w, erased)->canonical;
    use(w, ENTITY_LAYOUT, erased);
    return format(w, "struct %s", name_of_type(w, erased));
}

bool type_has_c_members(const Type *type) {
    return type->kind == TYPE_ADT && type->decl->kind == DECL_STRUCT &&
           (DECL_IS(type->decl, EXTERN) || DECL_IS(type->decl, REPR));
}

const char *member_name(Writer *w, const Type *type, uint32_t variant, uint32_t field) {
    Form form = ctype_of(w, type)->form;
    if (form == FORM_OPTIONAL) return NULL;
    if (type->kind != TYPE_ADT || form == FORM_NICHE) return format(w, "_%u", field);
    const Variant *holder = &type->decl->adt.variants.at[variant];
    if (form == FORM_TAGGED) {
        const char *name = name_of_local(w, holder->name);
        return holder->fields.len == 1 ? format(w, "as.%s", name) : format(w, "as.%s._%u", name, field);
    }
    const Field *declared = &holder->fields.at[field];
    Symbol name = declared->c_name ? declared->c_name : declared->name;
    bool is_exact = form == FORM_IMPORTED || (type_has_c_members(type) && !is_c_keyword(w->cgen, name));
    return is_exact ? name->text : name_of_local(w, name);
}

const char *slot_name(Writer *w, const Type *erased, uint32_t slot) {
    return erased->decl ? name_of_local(w, erased->decl->members.at[slot - SLOT_FIRST_METHOD]->name) : "nv_call";
}

const char *declare_as(Writer *w, const Type *type, const char *name, bool bare) {
    for (; bare && type->kind == TYPE_ARRAY; type = type->args.at[0])
        name = format(w, "%s[%u]", name, (unsigned)array_length(type));
    return declarator(w, type_use(w, type), name);
}

const char *declare_function(Writer *w, const char *name, Signature signature) {
    Text list = {0};
    const char *result = signature.for_c ? boundary_type(w, signature.result) : type_mention(w, signature.result);
    if (!signature.for_c && is_large(w, signature.result)) {
        list_add(&list, format(w, signature.names ? "%s *nv_result" : "%s *", result));
        result = "void";
    }
    if (signature.receiver) list_add(&list, signature.receiver);
    for (uint32_t i = 0; i < signature.params.len; i++) {
        const Type *param = signature.params.at[i];
        if (is_nothing(w, param)) continue;
        const char *type = signature.for_c      ? boundary_type(w, param)
                           : is_large(w, param) ? pointer_to(w, param)
                                                : type_mention(w, param);
        list_add(&list, signature.names ? declarator(w, type, signature.names[i]) : type);
    }
    if (signature.hidden || !list.len) list_add(&list, signature.hidden ? signature.hidden : "void");
    return format(w, "%s(%s)", declarator(w, result, name), list_finish(w, &list));
}
