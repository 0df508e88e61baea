/* One object's lock: thin, inflated by a handshake, contended, waited on, deflated, and its monitor reused
 * (monitor/monitor.c, contention.c, wait.c, table.c). Two threads must never be inside at once, and a lost
 * wake-up shows as a thread that never ends.
 *
 * What the code does under the queue lock is one step here, which drains the thread's buffer as that lock's
 * atomic instructions do. A spin, a nap, the end of a turn, a hand-off and the relaxing of the exit duty may each
 * happen or not.
 *
 * LOCKERS has three threads that enter once. WAITER has two that enter twice, wait and notify, and a deflater.
 *
 * holds with: LOCKERS WAITER
 * fails with: LOCKERS,WITHOUT_PROCESS_FENCE LOCKERS,WITHOUT_EXIT_FENCE LOCKERS,WITHOUT_LAST_TRY
 * fails with: WAITER,WITHOUT_GRACE_PERIOD WAITER,WITHOUT_DUTY_ON_NOTIFY */

#ifdef LOCKERS
#define THREADS 3
#else
#define THREADS 2
#endif
#define CELLS 3
#include "store_buffers.pml"

/* Cells. Each holds 0 or a thread's number plus 1, or one of the two values below. */
#define WORD 0
#define OWNER 1
#define SUCCESSOR 2
#define INFLATED 8
#define DEFLATED 9

#define ID (me + 1)

/* What the one monitor is used for. A free one may serve any other object. */
mtype = { FREE, BOUND, RETIRED };
mtype use = FREE;

bool exit_duty;
byte queue[THREADS], queue_length; /* Of ids. */
bool is_woken[THREADS];            /* A thread sleeps until it is. */
byte woken;                        /* The id of the one that exits count on to be awake. */
byte waiter;                       /* The id of the thread in the wait set. */
bool is_at_poll[THREADS] = true;   /* So it holds no pointer to a monitor that is not pinned by a queue. */
bool is_blocked[THREADS];
bool is_announced;
byte inside;

inline enqueue(id) {
    queue[queue_length] = id;
    queue_length++
}

#define mark_woken(id) woken = id; is_woken[woken - 1] = true

inline stop_being_woken() {
    is_woken[me] = false;
    woken = (woken == ID -> 0 : woken)
}

inline leave_queue() {
    atomic {
        fence(me);
        d_step {
            for (slot : 0 .. THREADS - 2) {
                if
                :: queue[slot] == ID -> queue[slot] = queue[slot + 1]; queue[slot + 1] = ID
                :: else
                fi
            }
            queue[THREADS - 1] = 0;
            queue_length--;
            stop_being_woken();
            exit_duty = exit_duty || (queue_length > 0 && woken == 0)
        }
    }
}

inline spin() {
    if
    :: store(me, SUCCESSOR, ID);
       if
       :: compare_and_swap(me, OWNER, 0, ID, has_won)
       :: skip
       fi;
       store(me, SUCCESSOR, 0)
    :: skip
    fi
}

inline owns_or_claims() {
    atomic {
        compare_and_swap(me, OWNER, 0, ID, has_won);
        has_won = memory[OWNER] == ID
    }
}

inline sleep_until_woken() {
    is_at_poll[me] = true;
    atomic { is_woken[me] -> is_at_poll[me] = false }
}

inline acquire_queued() {
    do
    :: owns_or_claims();
       if
       :: !has_won && is_woken[me] -> spin()
       :: else
       fi;
       if
       :: has_won -> break
       :: else
       fi;
       atomic {
           fence(me);
           stop_being_woken();
           seen = exit_duty || woken != 0;
           exit_duty = exit_duty || woken == 0
       }
#ifndef WITHOUT_PROCESS_FENCE
       if
       :: !seen ->
           load(me, OWNER, seen);
           if
           :: seen == 0 || !is_blocked[seen - 1] -> process_fence()
           :: else
           fi
       :: else
       fi;
#endif
       seen = 0;
#ifndef WITHOUT_LAST_TRY
       owns_or_claims();
#endif
       if
       :: has_won -> break
       :: else -> sleep_until_woken()
       fi
    od;
    leave_queue()
}

inline bind_monitor(owner) {
    use = BOUND;
    exit_duty = false;
    memory[OWNER] = owner;
    memory[WORD] = INFLATED
}

/* The handshake, or the owner's own inflation. */
inline inflate(owner) {
    atomic {
        (owner == ID || is_at_poll[owner - 1]) && use != RETIRED;
        fence(owner - 1);
        if
        :: memory[WORD] == owner -> bind_monitor(owner)
        :: memory[WORD] == 0 -> bind_monitor(0)
        :: else
        fi
    }
}

inline contend() {
    compare_and_swap(me, OWNER, 0, ID, has_won);
    if
    :: !has_won -> spin()
    :: else
    fi;
    if
    :: !has_won ->
        if
        :: atomic {
               memory[OWNER] != DEFLATED;
               fence(me);
               if
               :: queue_length > 0 -> is_woken[queue[0] - 1] = true /* Its turn is over. */
               :: queue_length > 0 && woken == 0 -> mark_woken(queue[0])
               :: skip
               fi;
               enqueue(ID);
               seen = woken != 0;
               if
               :: woken == 0 -> mark_woken(ID) /* It gives way. */
               :: skip
               fi
           }
           if
           :: seen -> seen = 0; sleep_until_woken()
           :: else
           fi;
           acquire_queued()
        :: memory[OWNER] == DEFLATED
        fi
    :: else
    fi;
    assert(!has_won || use == BOUND)
}

inline enter() {
    has_won = false;
    do
    :: has_won -> break
    :: else ->
        atomic { is_at_poll[me] = false; load(me, WORD, seen) }
        if
        :: seen == 0 -> compare_and_swap(me, WORD, 0, ID, has_won)
        :: seen == INFLATED -> seen = 0; contend()
        :: else -> is_at_poll[me] = true; inflate(seen)
        fi;
        atomic { seen = 0; is_at_poll[me] = true }
    od;
    atomic { has_won = false; inside++; assert(inside == 1) }
}

inline wake_one(is_starving) {
    atomic {
        fence(me);
        if
        :: queue_length > 0 && !is_starving && woken == 0 -> mark_woken(queue[queue_length - 1])
        :: queue_length > 1 && !is_starving && woken == 0 -> mark_woken(queue[queue_length - 2])
        :: queue_length > 2 && !is_starving && woken == 0 -> mark_woken(queue[0])
        :: queue_length > 0 && is_starving && memory[OWNER] == 0 ->
            mark_woken((woken == 0 -> queue[0] : woken));
            memory[OWNER] = woken
        :: else
        fi
    }
}

inline finish_exit() {
#ifndef WITHOUT_EXIT_FENCE
    atomic { fence(me) }
#endif
    load(me, SUCCESSOR, seen);
    if
    :: seen != 0
    :: queue_length == 0 || woken != 0 ->
        if
        :: atomic { fence(me); exit_duty = exit_duty && queue_length > 0 && woken == 0 }
        :: true -> wake_one(true)
        :: skip
        fi
    :: queue_length > 0 && woken == 0 ->
        load(me, OWNER, seen);
        if
        :: seen != 0
        :: seen == 0 -> wake_one(true)
        :: seen == 0 ->
            load(me, SUCCESSOR, seen);
            if
            :: seen == 0 -> wake_one(false)
            :: else
            fi
        fi
    fi
}

inline exit() {
    atomic { inside--; is_at_poll[me] = false; load(me, WORD, seen) }
    if
    :: seen == ID -> store(me, WORD, 0)
    :: else ->
        store(me, OWNER, 0);
        if
        :: exit_duty -> finish_exit()
        :: else
        fi
    fi;
    atomic { seen = 0; is_at_poll[me] = true }
}

inline wait() {
    inflate(ID);
    atomic {
        fence(me);
        inside--;
        is_at_poll[me] = false;
        waiter = ID;
        memory[OWNER] = 0;
        seen = woken != 0
    }
    if
    :: !seen && exit_duty -> finish_exit()
    :: else
    fi;
    atomic { seen = 0; is_at_poll[me] = true }
    if
    :: true -> is_woken[me]
    :: /* A time-out. */
       atomic {
           fence(me);
           if
           :: waiter == ID -> waiter = 0; enqueue(ID)
           :: else
           fi
       }
    fi;
    is_at_poll[me] = false;
    acquire_queued();
    atomic { is_at_poll[me] = true; has_won = false; inside++; assert(inside == 1) }
}

inline notify() {
    atomic {
        fence(me);
        is_announced = true;
        if
        :: waiter != 0 ->
            enqueue(waiter);
            waiter = 0;
#ifndef WITHOUT_DUTY_ON_NOTIFY
            exit_duty = true
#endif
        :: else
        fi
    }
}

/* Anywhere else in the VM, with the lock or just after it. */
inline perhaps_block() {
#ifdef LOCKERS
    if
    :: me == 0 -> atomic { fence(me); is_blocked[me] = true }; is_blocked[me] = false
    :: skip
    fi
#else
    skip
#endif
}

proctype locker(byte me) {
    byte seen;
    bool has_won;
    enter();
#ifdef WAITER
    if
    :: me == 0 -> notify()
    :: me == 1 && !is_announced -> wait()
    :: else
    fi;
#endif
    perhaps_block();
    exit();
    perhaps_block();
#ifndef LOCKERS
    enter();
    exit()
#endif
}

proctype deflater() {
    byte t;
end:
    do
    :: atomic {
           use == BOUND && queue_length == 0 && waiter == 0 && memory[OWNER] == 0;
           memory[OWNER] = DEFLATED;
           memory[WORD] = 0;
           use = RETIRED
       }
#ifndef WITHOUT_GRACE_PERIOD
       for (t : 0 .. THREADS - 1) {
           atomic { is_at_poll[t]; fence(t) }
       }
#endif
       atomic { t = 0; use = FREE; memory[OWNER] = 0 }
    od
}

init {
    atomic {
        run locker(0);
        run locker(1);
#ifdef LOCKERS
        run locker(2)
#else
        run deflater()
#endif
    }
}
