// Monitors. A method is compiled only if every path unlocks what it locked, newest first.
#ifndef CORTADO_COMPILER_PARSE_LOCKS_H
#define CORTADO_COMPILER_PARSE_LOCKS_H

#include "compiler/parse/parser.h"

// These two do nothing for a method that is not synchronized. Leaving keeps the frame as it is,
// for other paths that share it.
void locks_enter_method(Parser *parser);
void locks_leave_method(Parser *parser);

void parse_monitor_enter(Parser *parser, uint32_t next_bci);
void parse_monitor_exit(Parser *parser);

#endif
