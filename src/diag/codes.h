// The table of diagnostic codes. A code keeps its number and its meaning for ever.
#ifndef NOVAC_DIAG_CODES_H
#define NOVAC_DIAG_CODES_H
#include "base/str.h"

// X(name, code, severity, headline)
#define DIAGNOSTICS(X)                                                                             \
    X(STRAY_CHARACTER, "N0001", ERROR, "stray character")                                          \
    X(OPEN_COMMENT, "N0003", ERROR, "comment is never closed")                                     \
    X(INTEGER_TOO_LARGE, "N0004", ERROR, "integer needs more than 64 bits")                        \
    X(OPEN_STRING, "N0005", ERROR, "string is never closed")                                       \
    X(BAD_ESCAPE, "N0006", ERROR, "bad escape")                                                    \
    X(BAD_CHARACTER_LITERAL, "N0007", ERROR, "bad character literal")                              \
    X(BAD_DIGIT, "N0008", ERROR, "bad digit")                                                      \
    X(BAD_SUFFIX, "N0009", ERROR, "bad suffix on a number")                                        \
    X(BAD_UNDERSCORE, "N0010", ERROR, "misplaced `_` in a number")                                 \
    X(EXPECTED_TOKEN, "N0100", ERROR, "expected a token")                                          \
    X(EXPECTED_ITEM, "N0101", ERROR, "expected an item")                                           \
    X(EXPECTED_EXPRESSION, "N0102", ERROR, "expected an expression")                               \
    X(CHAINED_COMPARISON, "N0103", ERROR, "chained comparison")                                    \
    X(BAD_ASSIGNMENT_TARGET, "N0104", ERROR, "bad assignment target")                              \
    X(EXPECTED_TYPE, "N0105", ERROR, "expected a type")                                            \
    X(EXPECTED_MEMBER, "N0107", ERROR, "expected a member")                                        \
    X(EXPECTED_PATTERN, "N0108", ERROR, "expected a pattern")                                      \
    X(NESTING_TOO_DEEP, "N0110", ERROR, "nesting too deep")                                        \
    X(UNKNOWN_NAME, "N0200", ERROR, "unknown name")                                                \
    X(DUPLICATE_ITEM, "N0201", ERROR, "item defined twice")                                        \
    X(DUPLICATE_PARAMETER, "N0202", ERROR, "parameter declared twice")                             \
    X(LOCAL_HIDES_LOCAL, "N0203", ERROR, "local hides a local")                                    \
    X(UNKNOWN_TYPE, "N0204", ERROR, "unknown type, or wrong type arguments")                       \
    X(TYPE_MISMATCH, "N0205", ERROR, "type mismatch")                                              \
    X(LITERAL_OUT_OF_RANGE, "N0206", ERROR, "literal out of range")                                \
    X(BAD_OPERATOR, "N0207", ERROR, "operator does not apply")                                     \
    X(LOSSY_CAST, "N0208", ERROR, "`as` could lose a value")                                       \
    X(ARGUMENT_COUNT, "N0209", ERROR, "wrong number of arguments")                                 \
    X(NOT_CALLABLE, "N0210", ERROR, "not callable")                                                \
    X(ASSIGN_TO_IMMUTABLE, "N0211", ERROR, "assignment to something immutable")                    \
    X(READ_BEFORE_ASSIGNMENT, "N0212", ERROR, "read before assignment")                            \
    X(MISSING_RETURN, "N0213", ERROR, "missing return")                                            \
    X(BREAK_OUTSIDE_LOOP, "N0214", ERROR, "`break` or `continue` outside a loop")                  \
    X(BAD_RETURN, "N0215", ERROR, "`return` does not fit the function")                            \
    X(NOT_CONSTANT, "N0217", ERROR, "not constant, or panics at compile time")                     \
    X(CONSTANT_CYCLE, "N0218", ERROR, "constant depends on itself")                                \
    X(BAD_MAIN, "N0219", ERROR, "bad `main`")                                                      \
    X(LET_WITHOUT_VALUE, "N0220", ERROR, "`let` without a value")                                  \
    X(VAR_WITHOUT_TYPE, "N0221", ERROR, "`var` without a type or a value")                         \
    X(VOID_VALUE, "N0224", ERROR, "`void` used as a value")                                        \
    X(NOT_A_STATEMENT, "N0225", ERROR, "statement is not a call")                                  \
    X(MISPLACED_VOID, "N0226", ERROR, "misplaced `void`")                                          \
    X(RECURSIVE_TYPE, "N0227", ERROR, "type contains itself")                                      \
    X(DUPLICATE_MEMBER, "N0228", ERROR, "duplicate member")                                        \
    X(MISSING_FIELD, "N0229", ERROR, "field missing from a literal")                               \
    X(UNKNOWN_FIELD, "N0230", ERROR, "unknown field")                                              \
    X(DUPLICATE_FIELD, "N0231", ERROR, "field given twice")                                        \
    X(MISPLACED_THIS, "N0232", ERROR, "misplaced `this`")                                          \
    X(METHOD_STATIC_MIXUP, "N0233", ERROR, "method and static function mixed up")                  \
    X(NO_SUCH_MEMBER, "N0234", ERROR, "no such member on this type")                               \
    X(CLOSURE_NEEDS_TYPES, "N0236", ERROR, "closure needs types")                                  \
    X(WRITE_WHILE_BORROWED, "N0240", ERROR, "written or moved while borrowed")                     \
    X(CONFLICTING_BORROW, "N0241", ERROR, "conflicting borrow")                                    \
    X(READ_WHILE_BORROWED, "N0242", ERROR, "read while mutably borrowed")                          \
    X(DESTROYED_WHILE_BORROWED, "N0243", ERROR, "destroyed while borrowed")                        \
    X(RETURNS_LOCAL_BORROW, "N0244", ERROR, "returns a borrow of a local")                         \
    X(RESULT_BORROWS_TOO_MUCH, "N0245", ERROR, "result borrows what the signature does not allow") \
    X(SCOPED_TYPE_NOT_ALLOWED, "N0246", ERROR, "scoped type not allowed here")                     \
    X(NOT_A_PLACE, "N0247", ERROR, "not a place")                                                  \
    X(PLACE_NOT_MUTABLE, "N0248", ERROR, "place is not mutable")                                   \
    X(MUT_MARKER, "N0249", ERROR, "`mut` marker missing or extra")                                 \
    X(USE_AFTER_MOVE, "N0250", ERROR, "use after move")                                            \
    X(MOVE_THROUGH_REFERENCE, "N0251", ERROR, "move through a reference or an index")              \
    X(MOVE_OUT_OF_DROP, "N0252", ERROR, "move out of a type with `drop`")                          \
    X(MOVE_OF_FIXED_BINDING, "N0253", ERROR, "move of a `using` or `stack` binding")               \
    X(BAD_DEFER, "N0254", ERROR, "bad `defer`")                                                    \
    X(NOT_EXHAUSTIVE, "N0256", ERROR, "match is not exhaustive")                                   \
    X(UNREACHABLE_ARM, "N0257", ERROR, "arm can never match")                                      \
    X(BAD_ARRAY_TYPE, "N0259", ERROR, "bad array type")                                            \
    X(NEEDS_EXPECTED_TYPE, "N0260", ERROR, "needs an expected type")                               \
    X(TRY_DOES_NOT_FIT, "N0261", ERROR, "`?` does not fit the function")                           \
    X(BAD_TRY_OPERAND, "N0262", ERROR, "`?` or `!` on neither an optional nor a result")           \
    X(NOT_AN_ALLOCATOR, "N0263", ERROR, "not an allocator")                                        \
    X(ARENA_CANNOT_HOLD, "N0264", ERROR, "an arena cannot hold this")                              \
    X(CANNOT_INFER, "N0265", ERROR, "cannot infer type arguments")                                 \
    X(INSTANTIATION_TOO_DEEP, "N0266", ERROR, "instantiation too deep")                            \
    X(BAD_IMPL, "N0267", ERROR, "bad `impl`")                                                      \
    X(BOUND_NOT_MET, "N0268", ERROR, "bound not met")                                              \
    X(FIELD_NEEDS_REGION, "N0270", ERROR, "scoped field without a region parameter")               \
    X(STORES_LOAN, "N0272", ERROR, "stores a loan that the signature does not allow")              \
    X(BAD_REGION, "N0273", ERROR, "bad region")                                                    \
    X(NEEDS_UNSAFE, "N0280", ERROR, "needs `unsafe`")                                              \
    X(BAD_POINTEE, "N0281", ERROR, "bad pointee")                                                  \
    X(BAD_POINTER_OPERATION, "N0282", ERROR, "pointer operation not allowed")                      \
    X(NO_SAFETY_LINE, "N0283", ERROR, "no `Safety:` line")                                         \
    X(BAD_ATTRIBUTE, "N0290", ERROR, "bad attribute")                                              \
    X(NOT_A_C_TYPE, "N0291", ERROR, "type cannot cross to C")                                      \
    X(BAD_C_NAME, "N0292", ERROR, "bad C name")                                                    \
    X(HOSTED_ONLY, "N0293", ERROR, "hosted only")                                                  \
    X(PINNED_MOVED, "N0294", ERROR, "pinned type moved")                                           \
    X(FORBIDDEN_EFFECT, "N0295", ERROR, "forbidden effect")                                        \
    X(PRIVATE, "N0296", ERROR, "private")                                                          \
    X(FLOAT_FORBIDDEN, "N0297", ERROR, "float under `--no-float`")                                 \
    X(FUNCTION_NOT_A_VALUE, "N0298", ERROR, "function is not a value")                             \
    X(CLOSURE_DOES_NOT_FIT, "N0299", ERROR, "closure kind or effects do not fit")                  \
    X(UNKNOWN_PACKAGE, "N0310", ERROR, "unknown package")                                          \
    X(NOT_IN_PACKAGE, "N0311", ERROR, "no such item in the package")                               \
    X(NOT_PUBLIC, "N0312", ERROR, "not public")                                                    \
    X(AMBIGUOUS_IMPORT, "N0313", ERROR, "ambiguous import")                                        \
    X(HIDDEN_TYPE_IN_SIGNATURE, "N0314", ERROR, "public signature shows a hidden type")            \
    X(DEPENDENCY_NAME_REUSED, "N0315", ERROR, "name of a dependency reused")                       \
    X(BAD_MANIFEST, "N0320", ERROR, "bad manifest")                                                \
    X(BARE_DYN, "N0330", ERROR, "`dyn` without a reference or an owning pointer")                  \
    X(NOT_DYN_COMPATIBLE, "N0331", ERROR, "interface cannot be `dyn`")                             \
    X(HOLDS_LOAN, "N0332", ERROR, "erased or spawned value holds a loan")                          \
    X(NOT_SEND_OR_SHARE, "N0334", ERROR, "not `Send` or `Share`")                                  \
    X(BAD_EFFECTS_OF, "N0336", ERROR, "bad `@effectsOf`")                                          \
    X(BAD_STATIC, "N0337", ERROR, "bad static")                                                    \
    X(BAD_STATIC_INITIALISER, "N0338", ERROR, "bad static initialiser")                            \
    X(BAD_OFFSET_OF, "N0339", ERROR, "bad `offsetOf`")                                             \
    X(MISPLACED_CALLER_ADDRESS, "N0340", ERROR, "misplaced `callerAddress`")                       \
    X(LINEAR_LEAKED, "N0350", ERROR, "linear value leaked")                                        \
    X(BAD_ALLOCATION_MODE, "N0351", ERROR, "type not allowed in this allocation mode")             \
    X(GC_DROP_REACHES_GC, "N0352", ERROR, "`gc` type whose `drop` can reach a `Gc`")               \
    X(DENIED, "N0353", ERROR, "denied by `--deny`")                                                \
    X(UNUSED_RESULT, "N0360", WARNING, "unused `Result`")                                          \
    X(UNREACHABLE_CODE, "N0361", WARNING, "unreachable code")                                      \
    X(VAR_NEVER_CHANGED, "N0362", WARNING, "`var` that is never changed")                          \
    X(INVALID_UTF8, "N0370", ERROR, "source is not UTF-8")                                         \
    X(FILE_TOO_LARGE, "N0371", ERROR, "file too large")                                            \
    X(TYPE_TOO_LARGE, "N0372", ERROR, "type too large")                                            \
    X(PATTERN_TOO_COMPLEX, "N0373", ERROR, "patterns too complex to check")                        \
    X(BAD_FORMAT_SPEC, "N0374", ERROR, "bad hole in an interpolated string")                       \
    X(AMBIGUOUS_METHOD, "N0375", ERROR, "ambiguous method")                                        \
    X(BAD_RAW_STRING, "N0376", ERROR, "bad layout of a raw string")                                \
    X(ALTERNATIVES_DIFFER, "N0380", ERROR, "alternatives bind different names")                    \
    X(BINDING_LIKE_VARIANT, "N0381", WARNING, "binding named like a variant")                      \
    X(LABEL_NOT_STATIC, "N0382", WARNING, "name is not static text")                               \
    X(BAD_PARAMETER, "N0377", ERROR, "parameter not allowed here")

#define DIAG_AS_KIND(name, code, severity, headline) DIAG_##name,
typedef enum { DIAGNOSTICS(DIAG_AS_KIND) } DiagKind;

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING } Severity;

const char *diag_code(DiagKind kind);
const char *diag_headline(DiagKind kind);
Severity diag_severity(DiagKind kind);
// Finds the kind with a code such as "N0250".
bool diag_kind_of_code(Str code, DiagKind *kind);

#endif
