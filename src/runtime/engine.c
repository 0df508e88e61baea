#include "runtime/engine.h"

Engine engine;
