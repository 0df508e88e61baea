// Interned names and descriptors, in modified UTF-8. Equal symbols are the same record.
//   Y1. A symbol lasts while anything holds it. Interning or finding one takes a hold, so one that is never released
//       lasts for ever: that suits the VM's own names. A name that comes from the program needs SCOPED_SYMBOL or
//       symbol_give.
//   Y2. A class's arena holds its name and those of its members and constants. They can be used for as long as the
//       class, with no further hold.
//   Y3. Holds do not count for private symbols or for those of the boot image.
// These functions reach no safepoint.
#ifndef CORTADO_OBJECT_SYMBOL_H
#define CORTADO_OBJECT_SYMBOL_H

#include "object/metaspace.h"

typedef struct Symbol {
    uint32_t hash; // The same in every run.
    uint32_t length;
    uint8_t entry[3]; // With the text, a UTF8 entry that constant pools of the boot image share.
    char text[];      // NUL-terminated.
} Symbol;

const Symbol *symbol_intern(const char *bytes, size_t length);
const Symbol *symbol_from(const char *text);
// Null if nothing has been interned under that text.
const Symbol *symbol_find(const char *bytes, size_t length);
// Takes another hold.
const Symbol *symbol_retain(const Symbol *symbol);
// Gives one up. This and the next accept null.
void symbol_release(const Symbol *symbol);
// Passes one to the arena, which keeps it until it is released itself. Returns the symbol.
const Symbol *symbol_give(MetaArena *arena, const Symbol *symbol);

static inline void symbol_release_variable(const Symbol *const *variable) {
    symbol_release(*variable);
}

// Declares a variable whose hold ends with the block.
#define SCOPED_SYMBOL(name, held) const Symbol *const name __attribute__((cleanup(symbol_release_variable))) = (held)

// A symbol equal to no other, which goes when the arena does.
const Symbol *symbol_create_private(MetaArena *arena, const char *text);

// For the boot image: a copy of the table in the metaspace, which a later run searches before its own.
typedef struct SymbolSnapshot {
    MetaOffset rows; // uint32_t[capacity]. Every process has them all in memory, so they are small.
    uint32_t capacity;
    uint32_t place_mask; // These bits of a row say where its symbol is. The others are those of its hash.
} SymbolSnapshot;

SymbolSnapshot symbols_snapshot(void);
void symbols_adopt(SymbolSnapshot snapshot);

static inline const Symbol *symbol_at(MetaOffset offset) {
    return meta_address(offset);
}

#endif
