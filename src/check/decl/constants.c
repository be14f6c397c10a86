// Constants inside declarations and types: array lengths, const arguments, enum values and default arguments.
#include "check/decl/internal.h"

Decl *constant_create(Worker *worker, const Decl *parent, const AstExpr *value, const Type *type) {
    Decl *decl = ARENA_NEW(worker->keep, Decl);
    decl->kind = DECL_CONST;
    decl->span = value->span;
    decl->file = parent->file;
    decl->parent = parent;
    decl->ordinal = value->span.start - parent->file->source->base;
    decl->hash = hash_mix(parent->hash, ~(uint64_t)decl->ordinal);
    decl->initialiser = value;
    decl->type = (Annotated){type, ARENA_ARRAY(worker->keep, Region, type->region_count)};
    decl->generics.regions.at = parent->generics.regions.at;
    decl->generics.regions.len = decl->generics.regions.cap = parent->generics.regions.len;
    decl->stage = STAGE_HEADER;
    atomic_init(&decl->state, RESOLVE_DONE);
    return decl;
}

bool integer_fits(const Program *program, const Type *type, uint64_t magnitude, bool is_negative) {
    uint32_t bits = type_bit_width(program, type) - type_is_signed(type);
    uint64_t greatest = bits == 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
    if (is_negative && magnitude > 0) return type_is_signed(type) && magnitude - 1 <= greatest;
    return magnitude <= greatest;
}

// A plain number needs no evaluator. Gives NULL for anything else.
static const Type *literal_value(Program *program, const AstExpr *value, const Type *type) {
    if (value->kind != AST_EXPR_INTEGER || value->integer.suffix != AST_SUFFIX_NONE || !type_is_integer(type) ||
        !integer_fits(program, type, value->integer.magnitude, value->integer.is_negative))
        return NULL;
    return type_value(program, value->integer.is_negative ? 0 - value->integer.magnitude : value->integer.magnitude);
}

static const Type *evaluate(Worker *worker, const Decl *constant, Span use) {
    const Type *literal = literal_value(worker->program, constant->initialiser, constant->type.type);
    if (literal) return literal;
    const Value *value = worker->program->requests.value(worker, (ItemRef){.decl = constant}, use);
    if (value && value->kind == VALUE_INT) return type_value(worker->program, value->bits);
    if (value)
        diag_note(diag_report(worker->diags, DIAG_NOT_CONSTANT, use, "this value is not known to novac"),
                  "only the C compiler knows the value of a macro or the layout of an imported type");
    return error_type(worker);
}

// A local among the operands, or NULL.
static const AstExpr *find_local(const Scope *scope, const AstExpr *value) {
    switch (value->kind) {
    case AST_EXPR_NAME: return scope->is_local(scope->context, value->name.symbol) ? value : NULL;
    case AST_EXPR_THIS: return value;
    case AST_EXPR_MEMBER: return find_local(scope, value->member.base);
    case AST_EXPR_CAST: return find_local(scope, value->cast.operand);
    case AST_EXPR_CALL: {
        const AstExpr *found = find_local(scope, value->call.callee);
        for (uint32_t i = 0; !found && i < value->call.args.len; i++) found = find_local(scope, value->call.args.at[i]);
        return found;
    }
    case AST_EXPR_BINARY: {
        const AstExpr *found = find_local(scope, value->binary.first);
        for (uint32_t i = 0; !found && i < value->binary.rest.len; i++)
            found = find_local(scope, value->binary.rest.at[i].operand);
        return found;
    }
    default: return NULL;
    }
}

static const Type *param_argument(Worker *worker, const GenericParam *param, const Type *type, Span span) {
    if (param->const_type == type) return param->type;
    if (!param->const_type)
        diag_report(worker->diags, DIAG_NOT_CONSTANT, span, "`%s` is a type, not a constant", param->name->text);
    else if (!has_error(param->const_type))
        diag_report(worker->diags, DIAG_TYPE_MISMATCH, span, "expected `%s`, found `%s`", shown(worker, type),
                    shown(worker, param->const_type));
    return error_type(worker);
}

const Type *constant_argument(const Scope *scope, const AstExpr *value, const Type *type) {
    Worker *worker = scope->worker;
    if (has_error(type)) return type;
    const Type *literal = literal_value(worker->program, value, type);
    if (literal) return literal;
    const AstExpr *local = scope->is_local ? find_local(scope, value) : NULL;
    if (local) {
        diag_note(diag_report(worker->diags, DIAG_NOT_CONSTANT, local->span,
                              "`%.*s` is a variable, but a constant is needed here",
                              STR_ARG(sources_text(worker->program->sources, local->span))),
                  "declare a `const`, or use a `Vector` for a length that is chosen at run time");
        return error_type(worker);
    }
    Name name = attribute_word(value) ? name_find(scope, value->name.symbol) : (Name){0};
    observe_name(worker, value->span, name);
    if (name.kind == NAME_PARAM) return param_argument(worker, name.param, type, value->span);
    if (name.kind == NAME_ITEM && name.decl->kind == DECL_CONST && name.decl->type.type == type)
        return evaluate(worker, name.decl, value->span);
    return evaluate(worker, constant_create(worker, scope->decl, value, type), value->span);
}

const Type *resolve_length(const Scope *scope, const AstExpr *length) {
    Worker *worker = scope->worker;
    if (length->kind != AST_EXPR_INTEGER || !length->integer.is_negative)
        return constant_argument(scope, length, type_primitive(worker->program, TYPE_USIZE));
    diag_report(worker->diags, DIAG_BAD_ARRAY_TYPE, length->span, "the length of an array cannot be negative");
    return error_type(worker);
}
