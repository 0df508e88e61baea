// Files that options name.
#ifndef CORTADO_BASE_USER_FILES_H
#define CORTADO_BASE_USER_FILES_H

#include "base/text.h"

// The text of a file of settings, without any byte order mark. It lives in `contents`. Null on failure, and errno
// then says why. A file may have 16 MiB.
char *user_file_read(const char *path, Text *contents);
// Appends a file's name with %p replaced by the process's id, and %t by the time in a format of strftime.
void user_file_expand_name(Text *path, const char *pattern, const char *time_format);

#endif
