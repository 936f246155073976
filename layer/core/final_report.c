#include "core/final_report.h"

#include "core/records.h"
#include "os/lock.h"
#include "os/self.h"

/* Held while writing too, so that no thread destroys a device that the exiting thread is reading. */
static struct mutex lock;
static struct device *unreported;

static void write_and_unlink(struct device **link) {
    struct device *device = *link;
    *link = device->next_unreported;
    const struct feature_stack *features = &device->instance->features;
    for (size_t i = features->count; i-- > 0;)
        if (features->items[i]->flush)
            features->items[i]->flush(device->states[i]);
    disk_cache_flush(&device->instance->cache.disk);
    if (!device->rules || !is_reporting(device->instance))
        return;
    struct buffer records = device_rules_report(device->rules, RULES_AT_END);
    report_append(device->instance, &records);
}

void final_report_expect(struct device *device) {
    mutex_lock(&lock);
    device->next_unreported = unreported;
    unreported = device;
    mutex_unlock(&lock);
}

void final_report_write(struct device *device) {
    mutex_lock(&lock);
    struct device **link = &unreported;
    while (*link && *link != device)
        link = &(*link)->next_unreported;
    if (*link)
        write_and_unlink(link);
    mutex_unlock(&lock);
}

__attribute__((destructor)) static void write_at_exit(void) {
    if (!mutex_try_lock(&lock))
        return; /* a signal handler may have called exit on the thread that holds it */
    while (unreported)
        write_and_unlink(&unreported);
    mutex_unlock(&lock);
}

/* The devices are the parent's to report, and so is any thread that held the lock. */
static void forget_in_child(void) {
    lock = (struct mutex){0};
    unreported = NULL;
}

__attribute__((constructor)) static void watch_forks(void) {
    self_on_fork(forget_in_child);
}
