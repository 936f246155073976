/* Messages to standard error, as "vkhone: warning: text". Safe on any thread. */
#pragma once

#include "base/job.h"
#include "os/error_stream.h"

enum log_level {
    LOG_LEVEL_OFF,
    LOG_LEVEL_ERROR,
    LOG_LEVEL_WARN,
    LOG_LEVEL_INFO,
    LOG_LEVEL_DEBUG,
};

struct log {
    enum log_level level; /* the most detailed that is shown */
    struct error_stream stream;
};

/*
 * Writes one line, with control characters replaced. A process shows each error and warning once,
 * however many instances or shaders run into it.
 */
void log_message(const struct log *log, enum log_level level, const char *format, ...) PRINTF_LIKE(3);

#define log_error(log, ...) log_message(log, LOG_LEVEL_ERROR, __VA_ARGS__)
#define log_warn(log, ...) log_message(log, LOG_LEVEL_WARN, __VA_ARGS__)
#define log_info(log, ...) log_message(log, LOG_LEVEL_INFO, __VA_ARGS__)
#define log_debug(log, ...) log_message(log, LOG_LEVEL_DEBUG, __VA_ARGS__)
