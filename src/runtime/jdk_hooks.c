#include "runtime/jdk_hooks.h"

JdkHooks jdk_hooks;
