// The portable interpreter: plain C that runs alone, with no generated code.
#ifndef CORTADO_INTERPRETER_INTERPRETER_H
#define CORTADO_INTERPRETER_INTERPRETER_H

// Fills `engine` (runtime/engine.h).
void portable_interpreter_install(void);

#endif
