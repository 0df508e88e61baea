#include "thread/observer.h"

_Atomic(const Observer *) vm_observer;
