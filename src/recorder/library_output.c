#include "recorder/library_output.h"

#include "recorder/output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static Output *output;
static bool is_on;

static void complain(const char *path) {
    (void)fprintf(stderr, "Cortado: could not write a flight recording to %s: %s\n",
                  path != NULL ? path : "a temporary file", strerror(errno));
}

static void open_output(const char *path) {
    output = output_open(path, path != NULL);
    if (output == NULL) {
        complain(path);
    }
    // A reader that finds the file waits for its header.
    outputs_write_round();
    outputs_notify();
}

void library_output_close(void) {
    if (output != NULL) {
        output_close(output);
        output = NULL;
    }
}

void library_output_begin(void) {
    is_on = true;
    if (output == NULL) {
        outputs_write_round();
        open_output(NULL);
    }
}

void library_output_end(void) {
    is_on = false;
    outputs_write_round();
    library_output_close();
}

void library_output_switch(const char *path) {
    outputs_write_round();
    if (output != NULL && output->path == NULL && path != NULL) {
        if (!output_move(output, path)) {
            complain(path);
            library_output_close();
        }
        return;
    }
    library_output_close();
    if (path != NULL || is_on) {
        open_output(path);
    }
}

void library_output_mark_final(void) {
    if (output != NULL) {
        output->is_final = true;
    }
}

bool library_output_is_full(void) {
    return output != NULL && output->path != NULL && output->error == 0 && output->size > output_chunk_limit;
}

int64_t library_output_start(void) {
    return output != NULL ? output->start_wall_time : outputs_latest_wall_time();
}

void library_output_review(void) {
    if (output != NULL && output->path == NULL && output->size > output_chunk_limit) {
        output_begin_chunk(output);
        output_trim(output, 0, 0);
    }
}
