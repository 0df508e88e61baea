#include "base/log.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#define AS_TAGS(name, tags) tags,
const char *const log_topic_tags[LOG_TOPIC_COUNT] = {LOG_TOPICS(AS_TAGS)};
#undef AS_TAGS

bool log_enabled[LOG_TOPIC_COUNT];

static int64_t start_milliseconds;

static int64_t now_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

__attribute__((constructor)) static void record_start(void) {
    start_milliseconds = now_milliseconds();
}

void log_write(LogTopic topic, const char *format, ...) {
    SCOPED_TEXT(message);
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&message, format, arguments);
    va_end(arguments);
    int64_t uptime = now_milliseconds() - start_milliseconds;
    printf("[%" PRId64 ".%03" PRId64 "s][info][%s] %s\n", uptime / 1000, uptime % 1000, log_topic_tags[topic],
           text_string(&message));
    fflush(stdout);
}
