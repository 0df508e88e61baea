// An output's file as a whole: copying it, and replacing it by a copy. On failure errno says why.
#ifndef CORTADO_RECORDER_OUTPUT_FILE_H
#define CORTADO_RECORDER_OUTPUT_FILE_H

#include "recorder/output.h"

// Whether the path leads to it. `output` may be null.
bool output_file_is(const Output *output, const char *path);
// A descriptor, or -1.
int output_file_create_unnamed(void);
// These two take the descriptor `target` over. It may be -1, and then they fail.
MUST_CHECK bool output_file_copy(const Output *output, int target);
// The output goes on in the copy.
MUST_CHECK bool output_file_switch(Output *output, int target);
// Removes so many bytes from the start.
MUST_CHECK bool output_file_drop_start(Output *output, uint64_t dropped);

#endif
