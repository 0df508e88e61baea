// Forks and joins of control, within an instruction and between regions.
#ifndef CORTADO_COMPILER_PARSE_PATHS_H
#define CORTADO_COMPILER_PARSE_PATHS_H

#include "compiler/parse/parser.h"

#define PROBABILITY_LIKELY 0.9F
#define PROBABILITY_UNLIKELY 0.1F
#define PROBABILITY_RARE 0.001F

// Either is NULL if control cannot go that way.
typedef struct {
    Path *if_true;
    Path *if_false;
} Fork;

// Ends the current path, whose block has its last node.
void path_abandon(Parser *parser);
// Sets the current path aside. NULL if there is none.
Path *path_suspend(Parser *parser);
// Takes a path up again, leaving the frame as it is. False if `path` is NULL.
bool path_resume(Parser *parser, const Path *path);
// A path into a new successor of the current block.
Path *path_branch_off(Parser *parser, float probability);
// Ends the current path in a test.
Fork path_fork(Parser *parser, Comparison comparison, float probability);

// Adds `path`, unless it is NULL.
void paths_add(Paths *paths, Path *path, NodeId value);
// Sets the current path aside among them.
void paths_add_current(Parser *parser, Paths *paths, NodeId value);
// Goes on where they meet, and returns their value.
NodeId paths_join(Parser *parser, const Paths *paths);

// Leaves the current region, with the frame as it is.
void path_jump(Parser *parser, const Region *target);
void path_jump_to_bci(Parser *parser, uint32_t bci);
// Makes the scope's frame that of a path between regions.
void path_load_frame(Parser *parser, const Path *path);
// Goes on where the paths into the current region meet, with their frames joined.
void paths_enter_region(Parser *parser, const Paths *arrivals);
// Starts the loop whose header is the current region.
void path_enter_loop(Parser *parser);

#endif
