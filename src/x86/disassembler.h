// Prints machine code on stdout. Zydis is loaded at the first call; without it, the bytes are printed.
#ifndef CORTADO_X86_DISASSEMBLER_H
#define CORTADO_X86_DISASSEMBLER_H

#include "base/common.h"

void disassemble(const char *title, const uint8_t *code, size_t size);

#endif
