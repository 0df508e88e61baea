// The lines that -Xlog asks for, in HotSpot's format: [0.012s][info][gc] text
#ifndef CORTADO_BASE_LOG_H
#define CORTADO_BASE_LOG_H

#include "base/common.h"

// clang-format off
#define LOG_TOPICS(X) \
    X(GC,         "gc") \
    X(SAFEPOINT,  "safepoint") \
    X(CLASS_LOAD, "class,load") \
    X(CLASS_INIT, "class,init") \
    X(CLASS_UNLOAD, "class,unload")
// clang-format on

#define AS_ENUMERATOR(name, tags) LOG_##name,
typedef enum LogTopic { LOG_TOPICS(AS_ENUMERATOR) LOG_TOPIC_COUNT } LogTopic;
#undef AS_ENUMERATOR

extern const char *const log_topic_tags[LOG_TOPIC_COUNT];
extern bool log_enabled[LOG_TOPIC_COUNT];

void log_write(LogTopic topic, const char *format, ...) PRINTF_LIKE(2);

// Evaluates its arguments only if the topic is on.
#define LOG(topic, ...) (UNLIKELY(log_enabled[topic]) ? log_write(topic, __VA_ARGS__) : (void)0)

#endif
