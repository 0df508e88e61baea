// The one output that the class library directs, for all the recordings of the jdk.jfr API together. The library
// names a file for each chunk. While it names none, the latest chunk is kept in a file without a name.
// Each function needs the outputs' lock.
#ifndef CORTADO_RECORDER_LIBRARY_OUTPUT_H
#define CORTADO_RECORDER_LIBRARY_OUTPUT_H

#include "base/common.h"

void library_output_begin(void);
void library_output_end(void);
// Ends the chunk and starts the next. `path` may be null.
void library_output_switch(const char *path);
void library_output_mark_final(void);
bool library_output_is_full(void);
// When the chunk began or, if there is none, when the last ended. In nanoseconds since 1970.
int64_t library_output_start(void);

// These two follow a round.
void library_output_review(void);
void library_output_close(void);

#endif
