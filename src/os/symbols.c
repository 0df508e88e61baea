#include "os/symbols.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *map_file(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return NULL;
    }
    void *image = mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    return image == MAP_FAILED ? NULL : image;
}

static const char *search_table(const char *image, const Elf64_Shdr *table, const char *names, size_t offset) {
    const Elf64_Sym *symbols = (const Elf64_Sym *)(image + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && offset - symbols[i].st_value <= symbols[i].st_size) {
            return names + symbols[i].st_name;
        }
    }
    return NULL;
}

// The loader knows only exported symbols. The full table is in the file, unless that has been stripped.
static const char *search_file(const char *path, size_t offset) {
    const char *image = map_file(path);
    if (image == NULL || memcmp(image, ELFMAG, SELFMAG) != 0) {
        return NULL;
    }
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
    for (size_t i = 0; i < header->e_shnum; i++) {
        if (sections[i].sh_type == SHT_SYMTAB) {
            return search_table(image, &sections[i], image + sections[sections[i].sh_link].sh_offset, offset);
        }
    }
    return NULL;
}

CodeSymbol symbols_find(const void *pc) {
    Dl_info loaded;
    if (dladdr(pc, &loaded) == 0) {
        return (CodeSymbol){"?", "?", (size_t)pc};
    }
    size_t offset = (size_t)((const char *)pc - (const char *)loaded.dli_fbase);
    const char *function = loaded.dli_sname != NULL ? loaded.dli_sname : search_file(loaded.dli_fname, offset);
    return (CodeSymbol){function == NULL ? "?" : function, basename(loaded.dli_fname), offset};
}
