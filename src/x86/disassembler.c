#include "x86/disassembler.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static __typeof__(&ZydisDisassembleIntel) decode;

static void load_library(void) {
    // The structure that it fills differs between releases, so only the one that we were built with will do.
    char name[32];
    (void)snprintf(name, sizeof(name), "libZydis.so.%u.%u", (unsigned)ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
                   (unsigned)ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
    void *library = dlopen(name, RTLD_LAZY);
    decode = library == NULL ? NULL : dlsym(library, "ZydisDisassembleIntel");
    if (decode == NULL) {
        (void)fprintf(stderr, "Showing machine code as bytes: %s\n", dlerror());
    }
}

// Returns how many bytes it printed.
static size_t print_line(const uint8_t *code, size_t size) {
    enum { BYTES_PER_LINE = 16 };
    ZydisDisassembledInstruction instruction;
    printf("  %p ", (const void *)code);
    if (decode != NULL && ZYAN_SUCCESS(decode(ZYDIS_MACHINE_MODE_LONG_64, (uintptr_t)code, code, size, &instruction))) {
        printf(" %s\n", instruction.text);
        return instruction.info.length;
    }
    size = MIN(size, decode == NULL ? BYTES_PER_LINE : 1);
    for (size_t i = 0; i < size; i++) {
        printf(" %02x", code[i]);
    }
    printf("\n");
    return size;
}

void disassemble(const char *title, const uint8_t *code, size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    flockfile(stdout);
    printf("%s: %zu bytes\n", title, size);
    for (size_t offset = 0; offset < size;) {
        offset += print_line(code + offset, size - offset);
    }
    (void)fflush(stdout);
    funlockfile(stdout);
}
