#include "runtime/stack_room.h"

#include "runtime/frame.h"

// Such methods call only a few others, and no code of the program's but a class loader's or an agent's.
enum { SEARCHED_ACTIVATIONS = 24 };

bool stack_is_in_reserved_method(Thread *self) {
    FrameWalker walker = frame_walk(self);
    for (int depth = 0; depth < SEARCHED_ACTIVATIONS && frame_next(&walker); depth++) {
        if ((walker.method->annotations & ANNOTATION_RESERVED_STACK) != 0) {
            return true;
        }
    }
    return false;
}
