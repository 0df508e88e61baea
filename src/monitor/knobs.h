// The settings of adaptive spinning, from -XX:SyncKnobs=Name=value:Name. docs/monitors.md explains them.
#ifndef CORTADO_MONITOR_KNOBS_H
#define CORTADO_MONITOR_KNOBS_H

#include "base/text.h"

enum {
    KNOB_MAX = 1 << 28,
    // For CASPenalty and OXPenalty.
    PENALTY_LEAVE = -1,
    PENALTY_FAIL = -2,
    // For UsePause.
    PAUSE_AT_CHECKS = 1,
    PAUSE_AT_STEPS = 2,
    // For MaxSpinners: the usable processors less one, whatever they are at the time.
    SPINNERS_BY_PROCESSORS = KNOB_MAX + 1,
};

// clang-format off
#define SYNC_KNOBS(X) \
    X(fixed_spin,     "FixedSpin",    0,    0,         KNOB_MAX, "Tries that replace the adaptive spin (0: adapt)") \
    X(pre_spin,       "PreSpin",      40,   -1,        KNOB_MAX, \
      "Tries, less one, that sample the lock whatever its duration") \
    X(spin_base,      "SpinBase",     0,    0,         KNOB_MAX, "Least budget, in steps") \
    X(spin_limit,     "SpinLimit",    2000, 0,         KNOB_MAX, \
      "Duration of a new monitor, and at which rewards stop") \
    X(poverty,        "Poverty",      1000, 0,         KNOB_MAX, "Duration to which a reward first lifts a lower one") \
    X(bonus,          "Bonus",        100,  0,         KNOB_MAX, "Reward for a spin that wins") \
    X(bonus_b,        "BonusB",       100,  0,         KNOB_MAX, "Reward for a sample that wins") \
    X(penalty,        "Penalty",      200,  0,         KNOB_MAX, "What a failure takes off the duration") \
    X(decay,          "Decay",        25,   0,         100, \
      "Percentage of the rest that a failure takes off too") \
    X(probe_interval, "ProbeInterval", 64,  0,         UINT16_MAX, \
      "Of attempts with no budget, every Nth gets SpinLimit (0: none)") \
    X(cas_penalty,    "CASPenalty",   50,   -2,        KNOB_MAX, \
      "Steps that a lost compare-and-swap costs (-1: leave, -2: fail)") \
    X(ox_penalty,     "OXPenalty",    50,   -2,        KNOB_MAX, \
      "Steps that a change of owner costs (-1: leave, -2: fail)") \
    X(spin_back_off,  "SpinBackOff",  2,    0,         24,       "Probes are at most 2^N steps apart") \
    X(max_spinners,   "MaxSpinners",  SPINNERS_BY_PROCESSORS, -KNOB_MAX, KNOB_MAX, \
      "Threads that may spin for one lock (negative: any)") \
    X(spin_set_succ,  "SpinSetSucc",  1,    0,         1,        "A spinner volunteers as the successor") \
    X(succ_restrict,  "SuccRestrict", 0,    0,         1,        "Do not spin while there is a successor") \
    X(o_state,        "OState",       1,    0,         1,        "Do not spin while the owner is not running") \
    X(same_processor, "SameProcessor", 1,   0,         1, \
      "An owner or contender last seen on this processor counts as not running") \
    X(use_pause,      "UsePause",     3,    0,         3,        "Pause at each check (1), at each step (2), or both") \
    X(step_nanos,     "StepNanos",    25,   0,         1000000, \
      "A pause is repeated to last about this long (0: once)") \
    X(burst_nanos,    "BurstNanos",   400,  0,         10000, \
      "Leave the lock to a thread that takes it this often (0: never)") \
    X(nap_micros,     "NapMicros",    200,  0,         KNOB_MAX, "For how long") \
    X(max_wait_micros, "MaxWaitMicros", 1000, 0,       KNOB_MAX, \
      "Hand the lock to a thread that has waited this long (0: never)") \
    X(duty_exits,     "DutyExits",    128,  0,         1 << 16, \
      "Needless fenced exits, per processor, before exits stop fencing")
// clang-format on

// The settings under which the loop behaves as JDK 8's does.
#define KNOBS_OF_JDK_8                                                                                            \
    "PreSpin=10:CASPenalty=-1:OXPenalty=-1:"                                                                      \
    "SpinLimit=5000:Decay=0:ProbeInterval=0:SpinBackOff=0:MaxSpinners=-1:UsePause=1:StepNanos=0:SameProcessor=0:" \
    "BurstNanos=0"

#define AS_FIELD(field, name, initial, least, most, help) int32_t field;
typedef struct Knobs {
    SYNC_KNOBS(AS_FIELD)
} Knobs;
#undef AS_FIELD

extern Knobs knobs;

// Restores the defaults, then applies `settings`, which may be null. On failure `error` names the knob.
MUST_CHECK bool knobs_parse(const char *settings, Text *error);
// A line for each knob, with its default.
void knobs_describe(Text *text);

#endif
