// What Rust, C# and C++ call the members that Nova names otherwise.
#include "check/body/checker.h"

typedef struct {
    const char *foreign;
    const char *member; // the advice applies if the type has this; NULL for an optional or a result
    const char *advice;
} Habit;

static const Habit habits[] = {
    {"len", "length", "`length`, without parentheses"},
    {"size", "length", "`length`, without parentheses"},
    {"count", "length", "`length`, without parentheses"},
    {"Count", "length", "`length`"},
    {"new", "create", "`create`"},
    {"from", "of", "`of`"},
    {"Add", "push", "`push`"},
    {"add", "push", "`push`"},
    {"append", "push", "`push`"},
    {"push_back", "push", "`push`"},
    {"push_str", "append", "`append`"},
    {"push", "appendChar", "`append` or `appendChar`"},
    {"contains_key", "contains", "`contains`"},
    {"ContainsKey", "contains", "`contains`"},
    {"as_str", "view", "`view()`"},
    {"as_slice", "view", "`view()`"},
    {"as_bytes", "bytes", "`bytes()`"},
    {"split_whitespace", "words", "`words`"},
    {"rev", "reversed", "`reversed`"},
    {"step_by", "step", "`step`"},
    {"collect", "toVector", "`toVector`"},
    {"ToList", "toVector", "`toVector`"},
    {"Select", "map", "`map`"},
    {"Where", "filter", "`filter`"},
    {"clone", "tryClone", "`tryClone`, since a deep copy can run out of memory"},
    {"to_string", "format", "`String.of(x)`"},
    {"toString", "format", "`String.of(x)`"},
    {"ToString", "format", "`String.of(x)`"},
    {"unwrap", NULL, "`x!`"},
    {"expect", NULL, "`x!`, or `x ?\? panic(message)`"},
    {"Value", NULL, "`x!`"},
    {"unwrap_or", NULL, "`x ?\? other`"},
    {"unwrapOr", NULL, "`x ?\? other`"},
    {"is_some", NULL, "`x != null`"},
    {"isSome", NULL, "`x != null`"},
    {"HasValue", NULL, "`x != null`"},
    {"is_none", NULL, "`x == null`"},
    {"isNone", NULL, "`x == null`"},
};

bool explain_habit(Checker *c, Diag *diag, AstName name, const Type *type, Expr *value) {
    for (const Habit *habit = habits; habit < habits + COUNT_OF(habits); habit++) {
        if (!symbol_is(name.symbol, habit->foreign)) continue;
        AstName own = {habit->member ? symbol_intern(c->program->symbols, str_from(habit->member)) : NULL, name.span};
        bool applies = !own.symbol ? is_fallible(type)
                       : value     ? find_member(c, value, own, false, true).value != NULL
                                   : member_find(&c->scope, type, own.symbol).kind == MEMBER_FOUND;
        if (!applies) continue;
        diag_note(diag, "in Nova this is %s", habit->advice);
        return true;
    }
    return false;
}

void warn_if_meant_as_variant(Checker *c, const AstPattern *name, const Type *type) {
    while (is_reference(type)) type = type->args.at[0];
    if (type->kind != TYPE_ADT || type->decl->kind != DECL_ENUM) return;
    bool is_none = is_optional(type) && symbol_is(name->name.symbol, "None");
    if (!is_none && adt_find_part(type->decl, name->name.symbol) == INDEX_NONE) return;
    const char *text = name->name.symbol->text;
    Diag *diag = check_warning(c, DIAG_BINDING_LIKE_VARIANT, name->span,
                               arena_printf(c->arena, "`%s` is a new variable here, so it matches everything", text));
    diag_fix(diag, name->span,
             is_optional(type) ? "null" : arena_printf(c->arena, "%s.%s", type->decl->name->text, text),
             "name the variant");
}
