// The structs are those of the System V ABI. TinyCC serves only a machine that has their byte order.
#include "build/native/tiny_object.h"

typedef struct {
    uint8_t identity[40];
    uint64_t sections_at;
    uint8_t other_sizes[12];
    uint16_t section_count, names_section;
} ElfHeader;

typedef struct {
    uint32_t name, type;
    uint64_t flags, address, at, size;
    uint32_t symbols_section, target_section; // of a section of relocations
    uint64_t align, entry_size;
} ElfSection;

typedef struct {
    uint32_t name;
    uint8_t kind, visibility;
    uint16_t section;
    uint64_t value, size;
} ElfSymbol;

typedef struct {
    uint64_t at;
    uint32_t type, symbol;
    int64_t addend;
} ElfRelocation;

enum { SECTION_RELOCATIONS = 4, RELOCATION_CALL = 4, BINDING_SHIFT = 4, BINDING_WEAK = 2 };

// It writes the table of sections last.
bool tiny_object_is_whole(Str object) {
    ElfHeader header;
    if (object.len < sizeof header) return false;
    memcpy(&header, object.at, sizeof header);
    return header.sections_at + header.section_count * sizeof(ElfSection) == object.len;
}

static ElfSection section_at(const char *table, uint32_t index) {
    ElfSection section;
    memcpy(&section, table + index * sizeof section, sizeof section);
    return section;
}

// Gives the size of the relocations that remain.
static uint64_t bind_section(char *object, const char *table, ElfSection list) {
    const char *symbols = object + section_at(table, list.symbols_section).at;
    char *code = object + section_at(table, list.target_section).at;
    uint64_t kept = 0;
    for (uint64_t at = 0; at < list.size; at += sizeof(ElfRelocation)) {
        ElfRelocation relocation;
        ElfSymbol symbol;
        memcpy(&relocation, object + list.at + at, sizeof relocation);
        memcpy(&symbol, symbols + relocation.symbol * sizeof symbol, sizeof symbol);
        if (relocation.type == RELOCATION_CALL && symbol.section == list.target_section &&
            symbol.kind >> BINDING_SHIFT != BINDING_WEAK) {
            uint32_t distance = (uint32_t)(symbol.value + (uint64_t)relocation.addend - relocation.at);
            memcpy(code + relocation.at, &distance, sizeof distance);
        } else {
            memcpy(object + list.at + kept, &relocation, sizeof relocation);
            kept += sizeof relocation;
        }
    }
    return kept;
}

void tiny_object_bind_calls(char *object) {
    ElfHeader header;
    memcpy(&header, object, sizeof header);
    char *table = object + header.sections_at;
    for (uint32_t i = 0; i < header.section_count; i++) {
        ElfSection section = section_at(table, i);
        if (section.type != SECTION_RELOCATIONS) continue;
        section.size = bind_section(object, table, section);
        memcpy(table + i * sizeof section, &section, sizeof section);
    }
}
