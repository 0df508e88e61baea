// Writes /tmp/perf-PID.map, from which `perf` names the generated code in a profile.
#include "base/flags.h"
#include "runtime/compiled_code.h"
#include "runtime/names.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void write_stub(void *file, const char *name, const uint8_t *start, size_t size) {
    (void)fprintf(file, "%lx %zx %s\n", (uintptr_t)start, size, name);
}

static void write_method(CompiledCode *code, void *file) {
    SCOPED_ARENA(arena);
    const char *name = arena_format(&arena, "%s [level %d%s]", external_method_name(&arena, code->method), code->level,
                                    code->osr_bci < 0 ? "" : ", loop");
    write_stub(file, name, code->instructions, code->size);
}

void compiled_code_dump_perf_map(void) {
    if (!flags.dump_perf_map_at_exit) {
        return;
    }
    SCOPED_ARENA(arena);
    const char *path = arena_format(&arena, "/tmp/perf-%d.map", getpid());
    // The folder is shared and the name can be guessed, so a link there is not followed.
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (file == NULL) {
        (void)fprintf(stderr, "Cannot write %s: %s\n", path, strerror(errno));
        return;
    }
    code_cache_visit_stubs(write_stub, file);
    compiled_code_visit_all(write_method, file);
    (void)fclose(file);
}
