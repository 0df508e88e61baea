/* Memory as x86 shows it: each thread's plain stores wait in a queue of its own, which that thread's loads
 * look through and no other's do. The including model defines THREADS and CELLS. */

#define BUFFER_SIZE 3

typedef Buffer {
    byte length;
    byte cell[BUFFER_SIZE];
    byte value[BUFFER_SIZE]
}

byte memory[CELLS];
Buffer buffers[THREADS];
hidden byte slot, other;

inline drain_one(t) {
    d_step {
        memory[buffers[t].cell[0]] = buffers[t].value[0];
        for (slot : 1 .. BUFFER_SIZE - 1) {
            buffers[t].cell[slot - 1] = buffers[t].cell[slot];
            buffers[t].value[slot - 1] = buffers[t].value[slot]
        }
        buffers[t].cell[BUFFER_SIZE - 1] = 0;
        buffers[t].value[BUFFER_SIZE - 1] = 0;
        buffers[t].length--
    }
}

/* Also the first half of every atomic instruction. */
inline fence(t) {
    do
    :: buffers[t].length > 0 -> drain_one(t)
    :: else -> break
    od;
    skip
}

inline process_fence() {
    atomic {
        for (other : 0 .. THREADS - 1) {
            fence(other)
        }
    }
}

inline store(t, target, new_value) {
    atomic {
        if
        :: buffers[t].length == BUFFER_SIZE -> drain_one(t)
        :: else
        fi;
        buffers[t].cell[buffers[t].length] = target;
        buffers[t].value[buffers[t].length] = new_value;
        buffers[t].length++
    }
}

inline load(t, source, result) {
    d_step {
        result = memory[source];
        for (slot : 0 .. BUFFER_SIZE - 1) {
            if
            :: slot < buffers[t].length && buffers[t].cell[slot] == source -> result = buffers[t].value[slot]
            :: else
            fi
        }
        skip
    }
}

inline compare_and_swap(t, target, expected, new_value, has_swapped) {
    atomic {
        fence(t);
        has_swapped = memory[target] == expected;
        memory[target] = (has_swapped -> new_value : memory[target])
    }
}

/* A store reaches memory at any time. */
active [THREADS] proctype drain() {
end:
    do
    :: atomic { buffers[_pid].length > 0 -> drain_one(_pid) }
    od
}
