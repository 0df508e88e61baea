// The VM's half of java.lang.invoke.
#ifndef CORTADO_JDK_METHOD_HANDLES_H
#define CORTADO_JDK_METHOD_HANDLES_H

#include "object/field.h"
#include "object/handle.h"
#include "object/method.h"

// Fills the java.lang.invoke members of jdk_hooks.
void method_handles_install_hooks(void);
// Makes a MemberName stand for the method, as StackFrameInfo needs. Its name and type are filled in on demand.
void member_name_set_method(Thread *self, Ref member_name, Method *method);

#endif
