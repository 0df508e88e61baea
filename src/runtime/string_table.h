// Interned strings. The table holds them weakly.
#ifndef CORTADO_RUNTIME_STRING_TABLE_H
#define CORTADO_RUNTIME_STRING_TABLE_H

#include "object/handle.h"
#include "object/symbol.h"

// Reaches no safepoint.
Ref string_intern(Thread *self, Ref string);
bool string_is_interned(Ref string);
// May collect; null means an exception is pending.
Ref string_intern_utf8(Thread *self, const char *bytes, size_t length);

static inline Ref string_intern_symbol(Thread *self, const Symbol *symbol) {
    return string_intern_utf8(self, symbol->text, symbol->length);
}

// For pauses, once liveness is known: the visitor updates each slot, or clears it if the string is dead.
void string_table_visit_weak(RootVisitor *visitor);
// Only the entries that may be young.
void string_table_visit_young_weak(RootVisitor *visitor);

#endif
