#include "base/user_files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MAX_FILE_BYTES (16 * MIB)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

char *user_file_read(const char *path, Text *contents) {
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return NULL;
    }
    char block[BUFSIZ];
    while (!feof(file) && !ferror(file) && contents->length <= MAX_FILE_BYTES) {
        text_append_bytes(contents, block, fread(block, 1, sizeof block, file));
    }
    int error = ferror(file) ? errno : contents->length > MAX_FILE_BYTES ? EFBIG : 0;
    (void)fclose(file);
    errno = error;
    size_t mark = strlen(BYTE_ORDER_MARK);
    return error != 0 ? NULL : contents->bytes + (strncmp(contents->bytes, BYTE_ORDER_MARK, mark) == 0 ? mark : 0);
}

void user_file_expand_name(Text *path, const char *pattern, const char *time_format) {
    for (; *pattern != '\0'; pattern++) {
        if (strncmp(pattern, "%p", 2) == 0) {
            text_format(path, "%d", getpid());
            pattern++;
        } else if (strncmp(pattern, "%t", 2) == 0) {
            char stamp[32];
            struct tm local = {0};
            localtime_r(&(time_t){time(NULL)}, &local);
            text_append_bytes(path, stamp, strftime(stamp, sizeof stamp, time_format, &local));
            pattern++;
        } else {
            text_append_bytes(path, pattern, 1);
        }
    }
}
