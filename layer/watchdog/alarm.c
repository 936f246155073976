/* Says which programs of a submission have not finished, and which of them the device is at. */
#include "core/records.h"
#include "os/clock.h"
#include "watchdog/watchdog.h"

#include <inttypes.h>

enum {
    MAX_LOGGED = 16,          /* programs of one submission; the report has them all */
    STALL_MILLISECONDS = 250, /* several looks at the checkpoints */
    MILLISECOND = 1000000,
};

/* Indices into a flight's programs. Those from `running_end` on wait behind the others. */
struct position {
    uint32_t finished_end, running_end;
    bool is_current; /* and not only where the device was last seen */
};

static struct position position_of(const struct flight *flight, enum alarm alarm) {
    if (alarm == ALARM_LOSS_AFTERWARDS)
        return (struct position){0};
    const struct checkpoint *next = &flight->checkpoints[flight->reached];
    uint64_t stalled = (clock_nanoseconds() - flight->latest_progress) / MILLISECOND;
    return (struct position){
        .finished_end = flight->reached ? next[-1].done : 0,
        .running_end = flight->reached < flight->checkpoint_count ? next->done : flight->program_count,
        .is_current = flight->is_oldest && (alarm == ALARM_TIMEOUT || stalled > STALL_MILLISECONDS),
    };
}

static const char *state_of(struct position position, uint32_t index, enum alarm alarm) {
    if (!position.is_current)
        return alarm == ALARM_LOSS_AFTERWARDS ? "finished" : "submitted";
    return index < position.running_end ? "running" : "waiting";
}

static void log_program(const struct watchdog *watchdog, uint64_t submission, const char *state,
                        struct program *program) {
    struct buffer text = {0};
    const struct program_name name =
        program ? contents_name_of(watchdog->contents, program) : (struct program_name){""};
    buffer_printf(&text, "%s", program ? "" : "a pipeline whose shaders are not known");
    if (*name.text)
        buffer_printf(&text, "'%s', ", name.text);
    for (uint32_t i = 0; program && i < program->stage_count; i++) {
        const struct program_stage *stage = &program->stages[i];
        buffer_printf(&text, "%s%s %s", i ? ", " : "", stage_label(stage->stage)->name,
                      hash_text(stage->shader).digits);
    }
    if (!text.failed)
        log_error(&watchdog->device->instance->settings.log, "submission %" PRIu64 ", %s: %s", submission,
                  state, text.text);
    buffer_free(&text);
}

/* Gives each program once, in the place and the state of its first unfinished use. */
static void list_programs(const struct watchdog *watchdog, const struct flight *flight, enum alarm alarm,
                          struct buffer *record) {
    const struct log *log = &watchdog->device->instance->settings.log;
    const struct position position = position_of(flight, alarm);
    struct handle_map listed = {0};
    uint32_t count = 0;
    if (position.is_current && position.finished_end == position.running_end)
        log_error(log, "submission %" PRIu64 " is running no shader; it may be waiting for a semaphore",
                  flight->number);
    for (uint32_t i = position.finished_end; i < flight->program_count; i++) {
        struct program *program = flight->programs[i];
        if (handle_map_find(&listed, (uintptr_t)program))
            continue;
        (void)handle_map_add(&listed, (uintptr_t)program, &listed);
        if (count++ < MAX_LOGGED)
            log_program(watchdog, flight->number, state_of(position, i, alarm), program);
        record_begin_object(record, NULL);
        record_string(record, "state", state_of(position, i, alarm));
        if (program)
            contents_record_program(watchdog->contents, record, program);
        record_end_object(record);
    }
    if (count > MAX_LOGGED)
        log_error(log, "submission %" PRIu64 " has %" PRIu32 " more pipelines, which the report lists",
                  flight->number, count - MAX_LOGGED);
    handle_map_finish(&listed, NULL);
}

void alarm_raise(const struct watchdog *watchdog, const struct flight *flight, enum alarm alarm) {
    const struct instance *instance = watchdog->device->instance;
    struct buffer record = record_begin("watchdog");
    record_string(&record, "cause", alarm == ALARM_TIMEOUT ? "timeout" : "device_lost");
    if (alarm == ALARM_TIMEOUT)
        log_error(&instance->settings.log,
                  "watchdog: submission %" PRIu64 " has not finished within %" PRIu64 " ms", flight->number,
                  instance->settings.watchdog_nanoseconds / MILLISECOND);
    else
        log_error(&instance->settings.log, "watchdog: the device is lost%s",
                  alarm == ALARM_LOSS ? "" : ", with no submission in flight");
    if (flight)
        record_number(&record, "submission", flight->number);
    record_begin_array(&record, "pipelines");
    if (flight)
        list_programs(watchdog, flight, alarm, &record);
    record_end_array(&record);
    report_write(instance, &record);
}
