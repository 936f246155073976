#include "core/final_report.h"

#include "core/records.h"
#include "timing/timing.h"

/* Held while writing too, so that no thread destroys a device that the exiting thread is reading. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct device *unreported;

static void write_and_unlink(struct device **link) {
    struct device *device = *link;
    *link = device->next_unreported;
    if (device->timing)
        timing_flush(device->timing);
    struct buffer records = device_rules_report(device->rules, RULES_AT_END);
    report_append(device->instance, &records);
}

void final_report_expect(struct device *device) {
    if (!device->timing && (!device->rules || !is_reporting(device->instance)))
        return;
    pthread_mutex_lock(&lock);
    device->next_unreported = unreported;
    unreported = device;
    pthread_mutex_unlock(&lock);
}

void final_report_write(struct device *device) {
    pthread_mutex_lock(&lock);
    struct device **link = &unreported;
    while (*link && *link != device)
        link = &(*link)->next_unreported;
    if (*link)
        write_and_unlink(link);
    pthread_mutex_unlock(&lock);
}

__attribute__((destructor)) static void write_at_exit(void) {
    if (pthread_mutex_trylock(&lock) != 0)
        return; /* a signal handler may have called exit on the thread that holds it */
    while (unreported)
        write_and_unlink(&unreported);
    pthread_mutex_unlock(&lock);
}

/* The devices are the parent's to report, and so is any thread that held the lock. */
static void forget_in_child(void) {
    pthread_mutex_init(&lock, NULL);
    unreported = NULL;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_in_child);
}
