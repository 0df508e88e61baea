// What flags mean for each other, once all options have been read.
#ifndef CORTADO_JDK_OPTIONS_IMPLIED_FLAGS_H
#define CORTADO_JDK_OPTIONS_IMPLIED_FLAGS_H

// Ends the process if they contradict each other.
void implied_flags_apply(void);

#endif
