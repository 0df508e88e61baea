#include "recorder/periodic.h"

#include "base/counters.h"
#include "base/log.h"
#include "monitor/spin.h"
#include "os/resources.h"
#include "recorder/events.h"
#include "recorder/host.h"
#include "recorder/settings.h"
#include "thread/safepoint.h"
#include "thread/thread_list.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static void emit_vm_information(int64_t now) {
    int64_t start_millis = (clock_wall_nanos() - (int64_t)ticks_at(now)) / NANOS_PER_MILLI;
    mutex_lock(&store_lock);
    event_add(EVENT_VM_INFORMATION, now, now,
              DATA({"jvmName", .text = recorder_host.vm_name}, {"jvmVersion", .text = recorder_host.vm_version},
                   {"jvmArguments", .text = recorder_host.vm_arguments},
                   {"javaArguments", .text = recorder_host.command}, {"jvmStartTime", .number = (uint64_t)start_millis},
                   {"pid", .number = (uint64_t)getpid()}));
    mutex_unlock(&store_lock);
}

typedef struct ProcessorTimes {
    int64_t time;
    int64_t user;
    int64_t system;
    int64_t machine_busy; // These two in the kernel's ticks.
    int64_t machine_total;
} ProcessorTimes;

static int64_t nanos_of(struct timeval time) {
    return (time.tv_sec * NANOS_PER_SECOND) + (time.tv_usec * NANOS_PER_MICRO);
}

static ProcessorTimes read_processor_times(int64_t now) {
    enum { COLUMNS = 8, IDLE_COLUMN = 3, IO_WAIT_COLUMN = 4 };
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    ProcessorTimes times = {now, nanos_of(usage.ru_utime), .system = nanos_of(usage.ru_stime)};
    char line[256] = "";
    int file = open("/proc/stat", O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        (void)!read(file, line, sizeof line - 1);
        close(file);
    }
    char *next = line + sizeof "cpu";
    for (int column = 0; column < COLUMNS; column++) {
        int64_t ticks = strtoll(next, &next, 10);
        times.machine_total += ticks;
        times.machine_busy += column == IDLE_COLUMN || column == IO_WAIT_COLUMN ? 0 : ticks;
    }
    return times;
}

static float share(int64_t part, int64_t whole) {
    return part <= 0 || whole <= 0 ? 0 : (float)MIN(part, whole) / (float)whole;
}

// The first covers the time since the VM started, and has only the VM's own share as the machine's.
static void emit_processor_load(int64_t now) {
    static ProcessorTimes last;
    ProcessorTimes times = read_processor_times(now);
    mutex_lock(&store_lock);
    int64_t capacity = (now - (last.time == 0 ? log_start_nanos() : last.time)) * resources_last_processor_count();
    float own = share(times.user + times.system - last.user - last.system, capacity);
    float machine =
        last.time == 0 ? 0 : share(times.machine_busy - last.machine_busy, times.machine_total - last.machine_total);
    event_add(EVENT_CPU_LOAD, now, now,
              DATA({"jvmUser", .real = share(times.user - last.user, capacity)},
                   {"jvmSystem", .real = share(times.system - last.system, capacity)},
                   {"machineTotal", .real = MAX(own, machine)}));
    last = times;
    mutex_unlock(&store_lock);
}

// Threads keep their latest outcomes to themselves. One that hands them in meanwhile is counted next time.
static void count_spins(Thread *self, uint64_t *totals) {
    bool needs_lock = !safepoint_is_held(self);
    if (needs_lock) {
        thread_list_lock(self);
    }
    for (int outcome = 0; outcome < SPIN_COUNTED_OUTCOMES; outcome++) {
        totals[outcome] = counter_value(COUNTER_SPINS_WON + outcome);
        for (const Thread *thread = thread_list_first(); thread != NULL; thread = thread->next) {
            totals[outcome] += __atomic_load_n(&thread->spin_outcomes[outcome], __ATOMIC_RELAXED);
        }
    }
    if (needs_lock) {
        thread_list_unlock();
    }
}

static void emit_spin_outcomes(Thread *self, int64_t now) {
    static uint64_t reported[SPIN_COUNTED_OUTCOMES];
    static int64_t last_time;
    uint64_t totals[SPIN_COUNTED_OUTCOMES];
    count_spins(self, totals);
    // The type's last fields are the outcomes, in order.
    const SchemaType *type = event_types[EVENT_SPIN_OUTCOMES];
    const SchemaField *fields = type->fields + type->field_count - SPIN_COUNTED_OUTCOMES;
    Datum data[SPIN_COUNTED_OUTCOMES + 1] = {0};
    bool has_news = false;
    mutex_lock(&store_lock);
    for (int outcome = 0; outcome < SPIN_COUNTED_OUTCOMES; outcome++) {
        data[outcome] =
            (Datum){fields[outcome].name, .number = MAX(totals[outcome], reported[outcome]) - reported[outcome]};
        reported[outcome] += data[outcome].number;
        has_news |= data[outcome].number != 0;
    }
    if (has_news) {
        event_add(EVENT_SPIN_OUTCOMES, last_time == 0 ? log_start_nanos() : MIN(last_time, now), now, data);
    }
    last_time = now;
    mutex_unlock(&store_lock);
}

void periodic_emit(Thread *self, EventKind kind) {
    if (!settings_in_force[kind].is_enabled) {
        return;
    }
    int64_t now = clock_monotonic_nanos();
    if (kind == EVENT_VM_INFORMATION) {
        emit_vm_information(now);
    } else if (kind == EVENT_CPU_LOAD) {
        emit_processor_load(now);
    } else if (kind == EVENT_SPIN_OUTCOMES) {
        emit_spin_outcomes(self, now);
    }
}
