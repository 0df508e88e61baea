// The requests that await a compiler thread, and those threads. None starts before the first request.
#ifndef CORTADO_COMPILER_QUEUE_H
#define CORTADO_COMPILER_QUEUE_H

// Offers the compiler to runtime/compile_policy.h. During boot, once the back end has its machine.
void compile_queue_install(void);

#endif
